"""What the page's script and its template say. The script fills in the fields, so these have no styles."""

from eigenlens._text.messages import Message

WORDS = {
    "eyebrow": Message("Principal component analysis"),
    "sections": Message("Sections"),
    "overview": Message("Overview"),
    "methods": Message("Methods"),
    "doubts": Message("Check first"),
    "try": Message("Try:"),
    "meanings": Message("What each component means"),
    "findings": Message("What stands out"),
    "undefined": Message("Left out, as undefined for this fit."),
    "needsScript": Message("This chart needs JavaScript."),
    # Charts and tables
    "save": Message("Save {name} as {format}"),
    "zoomIn": Message("Zoom in"),
    "zoomOut": Message("Zoom out"),
    "resetZoom": Message("Reset zoom"),
    "keys": Message(
        "{name}. Plus and minus zoom, the arrow keys move, 0 resets, and N and P pick the next or previous row."
    ),
    "series": Message("series"),
    "label": Message("label"),
    # The map
    "across": Message("Across"),
    "up": Message("Up"),
    "depth": Message("Depth"),
    "flat": Message("none (2-D)"),
    "colour": Message("Colour"),
    "none": Message("none"),
    "date": Message("date"),
    "arrows": Message("Arrows"),
    "arrowsNote": Message("Arrows are loadings × {factor}."),
    "someArrows": Message("Shows the {shown} longest of {total} arrows."),
    "unknown": Message("no measured value"),
    "greyNote": Message("Grey points have no measured value to colour by."),
    "noDepth": Message("This browser has no WebGL, which 3-D needs."),
    "lasso": Message("Lasso"),
    "select": Message("Select"),
    "outliers": Message("the outliers"),
    # A row
    "find": Message("Find a row"),
    "matches": Message("Shows {shown} of {total} matches."),
    "noMatch": Message("No row has that in its label."),
    "searched": Message("The page holds {shown} of the {total} rows, and only those can be found."),
    "close": Message("Close"),
    "column": Message("Column"),
    "component": Message("Component"),
    "value": Message("Value"),
    "distance": Message("From mean, in SD"),
    "rebuilt": Message("Rebuilt"),
    "estimated": Message("{column} (estimated)"),
    "rebuiltFrom": Message("Rebuilt from the first {count} of the components."),
    "farthestColumns": Message("Shows the {shown} that lie farthest out, among the page's {held} of {total} columns."),
    "heldColumns": Message("The page holds {held} of the {total} columns."),
    "outlier": Message("An outlier, {kind}: {reason}"),
    "ordinary": Message("Not an outlier."),
    "neighbours": Message("Nearest rows on the kept components"),
    "sampledNeighbours": Message("They are the nearest among the page's sample."),
    "add": Message("Add to selection"),
    "remove": Message("Remove from selection"),
    # A selection
    "selected": Message("Selected rows: {count}"),
    "apart": Message("What sets them apart"),
    "inSelection": Message("Mean, selected"),
    "inRest": Message("Mean, others"),
    "difference": Message("Difference, in SD"),
    "largest": Message("Shows the {shown} largest differences of {total}."),
    "sampledSelection": Message("Only the page's sample of the rows can be selected and compared."),
    "refit": Message("To fit again without them:"),
    "sharedLabels": Message("Other rows have the same labels, and would be left out too."),
    "copy": Message("Copy"),
    "copied": Message("Copied"),
    "clear": Message("Clear selection"),
    # Reconstruction
    "components": Message("Components"),
    "reconstruction": Message("reconstruction"),
    "error": Message("error"),
    "columnFit": Message(
        "With k = {count}, {share} of the {quantity} of {column} is recovered, with an RMSE of {rmse}."
    ),
    "constant": Message("{column} is constant, so there is nothing to recover."),
    "wholeFit": Message(
        "With k = {count}, {share} of the {quantity} of all the images is recovered, with an RMSE of {rmse}."
    ),
    "kept": Message("The fit keeps {count}."),
    # Scenes
    "play": Message("Play"),
    "pause": Message("Pause"),
    "progress": Message("Progress"),
}
