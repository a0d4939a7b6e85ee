"""Regenerate examples/tutorial.ipynb from the tutorial's own text and code. Needs the test extra."""

from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from eigenlens._tutorial.lesson.build import OPENING, TITLE, lesson

NOTEBOOK = Path(__file__).resolve().parents[1] / "examples/tutorial.ipynb"
# For the topics that have a scene: the name of their model in the lesson's code, and the scene.
SCENES = {name: ("plane", name) for name in ("basis", "projection", "sweep", "covariance", "decorrelation", "stretch")}
SCENES["classes"] = ("wines", "groups")
SHOWING_SCENES = """from IPython.display import Image


def show(path):
    return Image(path.read_bytes())"""


def cells():
    yield new_markdown_cell(f"# {TITLE}\n\n{OPENING} The scenes are written as GIFs into the current folder.")
    yield new_code_cell(SHOWING_SCENES)
    for chapter in lesson(None).chapters:
        yield new_markdown_cell(f"## {chapter.heading}\n\n{chapter.opening}")
        for topic in chapter.topics:
            formulas = (f"$${formula}$$" for formula in topic.formulas)
            numbers = "\n".join(f"- {name}: {number}" for name, number in topic.numbers)
            yield new_markdown_cell("\n\n".join([f"### {topic.heading}", *map(str, topic.text), *formulas, numbers]))
            yield new_code_cell(topic.python)
            if topic.name in SCENES:
                model, scene = SCENES[topic.name]
                yield new_code_cell(f'show(el.animate({model}, "{scene}", "{scene}.gif", frames=24))')
        code = f"```python\n{chapter.solution}\n```"
        answer = f"<details><summary>Answer</summary>\n\n{chapter.answer}\n\n{code}\n\n</details>"
        yield new_markdown_cell(f"### Exercise\n\n{chapter.exercise}\n\n{answer}")


def notebook():
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    made = new_notebook(cells=list(cells()), metadata={"kernelspec": kernel})
    for number, cell in enumerate(made.cells):
        cell.id = f"cell-{number}"  # a random one would change the file at each run
    return made


if __name__ == "__main__":
    nbformat.write(notebook(), NOTEBOOK)
