// How much room text takes in a chart.

const pen = document.createElement("canvas").getContext("2d");
// A word with the space after it, or one wide character with its punctuation.
const WORDS = /[\u2e80-\uffef][，。；：、）]*|[^\s\u2e80-\uffef]{1,40}\s*|\s+/g;

export const LINE_HEIGHT = 15;

/** In pixels, at the charts' usual size of letter. */
export function textWidth(text) {
  pen.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return pen.measureText(text).width;
}

export function wrappedLines(text, width) {
  const lines = [];
  for (const word of text.match(WORDS) ?? []) {
    if (lines.length && textWidth(lines.at(-1) + word) <= width) lines[lines.length - 1] += word;
    else lines.push(word);
  }
  return lines.map((line) => line.trim());
}
