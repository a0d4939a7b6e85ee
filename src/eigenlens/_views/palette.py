"""The colours that figures and the page give to groups and components, unless the user has chosen others."""

# Four of Okabe and Ito's colours for colour-blind readers, then others that differ from them in lightness as well as
# in hue. Shapes differ too.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#3B2412", "#E3C000", "#5B1A9E", "#6FCDF5", "#96123F", "#8FD14F")
GREY = "#9aa5b1"  # for rows outside every group
DIVERGING = ("#08519c", "#6baed6", "#ffffff", "#f4a261", "#b23a00")
