"""The colours that figures and the page give to groups and components, unless the user has chosen others."""

# Four of Okabe and Ito's colours for colour-blind readers, then others that differ from them in lightness as well as
# in hue. Shapes differ too.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#3B2412", "#5B1A9E", "#A88400", "#6FCDF5", "#96123F", "#8FD14F")
GREY = "#9aa5b1"  # for rows outside every group
DIVERGING = ("#08519c", "#6baed6", "#ffffff", "#f4a261", "#b23a00")
# The same hues, light enough for a dark page.
DARK_PALETTE = (
    "#4aa3df",
    "#f07a2c",
    "#22c092",
    "#e59ac4",
    "#d9c7b8",
    "#a77cf0",
    "#f2d53c",
    "#a9e4fc",
    "#f2547f",
    "#a5e36a",
)
# On the page, cells keep to shades on which the text's one colour can be read.
PALE_DIVERGING = ("#4f9fd8", "#ffffff", "#ee7f38")
# For numbers, from low to high: Matplotlib's viridis, and one that a dark page does not swallow.
SEQUENTIAL = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
DARK_SEQUENTIAL = ("#9468dc", "#4a9fe0", "#2fc79a", "#a5db36", "#fde725")
DARK_DIVERGING = ("#1c66a8", "#1a1a1a", "#a5480d")
