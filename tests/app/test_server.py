"""The app's server: what it refuses, what it leaves behind, and that its answers are the library's."""

import io
import json
import os
import shlex
import signal
import socket
import sys
import time

import docx
import msgspec
import numpy as np
import pandas as pd
import psutil
import pytest
from serving import served
from support import LAB, LAB_NEXT, factor_data, shell_words

import eigenlens as el
from eigenlens._app import ui_strings
from eigenlens._app.controls import controls
from eigenlens._app.jobs.run import Runner
from eigenlens._app.protocol import Ask, Files, Job
from eigenlens._options import DECLARED
from eigenlens._report.html.ui_strings import WORDS

ROUTES = [
    ("GET", ""),
    ("POST", "sets"),
    ("PUT", "sets/a?name=b"),
    ("POST", "ask"),
    ("GET", "files/a"),
    ("POST", "quit"),
]


def soon(condition):
    for _ in range(300):
        if condition():
            return True
        time.sleep(0.1)
    return False


def test_it_listens_on_the_loopback_alone(server):
    found = psutil.Process(server.process.pid).net_connections()
    if os.name == "nt":  # Wine names no process for a listening socket
        found = [each for each in psutil.net_connections() if each.laddr.port == server.port]
    listening = [each.laddr for each in found if each.status == "LISTEN"]
    assert listening == [("127.0.0.1", server.port)]
    assert server.address == f"http://127.0.0.1:{server.port}{server.root}"
    assert len(server.root) > 30


@pytest.mark.parametrize(("method", "path"), [*ROUTES, ("GET", "tutorial"), ("GET", "nothing")])
def test_every_request_needs_the_secret_and_our_own_host_and_origin(server, method, path):
    for root in ("/", "/wrong/", server.root[:-2] + "/"):
        assert server.send(method, root + path, b"").status == 403
    other_port = f"127.0.0.1:{server.port + 1}"
    for headers in (
        {"Host": f"evil.test:{server.port}"},
        {"Host": other_port},
        {"Origin": f"http://{other_port}"},
        {"Origin": "null"},
    ):
        assert server.send(method, path, b"", headers).status == 403
    assert server.send("GET", "").status == 200


@pytest.mark.parametrize(
    "question",
    [
        {"data": str(LAB)},
        {"data": ".."},
        {"model": "/etc/hostname"},
        *({"options": {name: str(LAB)}} for name in ("annotations", "align_to", "column_names")),
        {"options": {"annotations": [str(LAB)]}},
        {"options": {"scheduler": "tcp://127.0.0.1:1"}},
        {"options": {"data": str(LAB)}},
        {"output": "/tmp"},
    ],
)
def test_a_request_can_name_no_path_and_no_scheduler(server, question):
    assert (
        server.send("POST", "ask", {"kind": "fit", "data": server.upload({"lab.csv": LAB}), **question}).status == 400
    )


def test_a_files_name_cannot_leave_its_folder(server):
    names = [
        "../../up.csv",
        "/root.csv",
        "..\\..\\back.csv",
        "C:drive.csv",
        "NUL.csv",
        "a/../b.csv",
        "x" * 400 + ".csv",
    ]
    key = server.upload(dict.fromkeys(names, "a,b\n"))
    (folder,) = server.temporary.iterdir()
    assert len(list((folder / key).rglob("*.csv"))) == len(names)
    assert os.name == "nt" or folder.stat().st_mode & 0o077 == 0  # Windows has access lists in place of these bits


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(server):
    assert "50 GB" in json.load(server.send("POST", "sets", {"size": 51 * 10**9}))["error"]["message"]
    key = server.upload({})
    assert server.send("PUT", f"sets/{key}?name=a", b"", {"Content-Length": str(51 * 10**9)}).status == 400


def test_half_an_upload_is_not_kept(server):
    key = server.upload({})
    with socket.create_connection(("127.0.0.1", server.port)) as line:
        head = f"PUT {server.root}sets/{key}?name=a.csv HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\nContent-Length: 99"
        line.sendall(head.encode() + b"\r\n\r\na,b")
        assert soon(lambda: list(server.temporary.glob(f"*/{key}/a.csv")))
    assert soon(lambda: not list(server.temporary.glob(f"*/{key}/a.csv")))


@pytest.mark.parametrize("ending", ["quit", "kill", *([] if os.name == "nt" else ["SIGINT", "SIGTERM", "SIGHUP"])])
def test_however_it_ends_nothing_is_left(tmp_path, ending):
    with served(tmp_path / "temporary") as own:
        assert "map" in own.ask("fit", data=own.upload({"lab.csv": LAB}))
        workers = psutil.Process(own.process.pid).children()
        if ending == "quit":
            own.send("POST", "quit", {})
        elif ending == "kill":
            own.process.kill()
        else:
            own.process.send_signal(getattr(signal, ending))
        assert (own.process.wait(30) == 0) == (ending != "kill")
    assert soon(lambda: not list(own.temporary.iterdir()))
    assert soon(lambda: all(not each.is_running() or each.status() == "zombie" for each in workers))


def test_the_browser_is_given_an_address_that_works_once(tmp_path):
    opened = tmp_path / "opened"
    script = "import os, sys\nopen(os.environ['OPENED'], 'w').write(sys.argv[1])"
    browser = shlex.join([sys.executable, "-c", script, "%s"])
    with served(tmp_path / "temporary", BROWSER=browser, OPENED=str(opened)) as own:
        assert soon(lambda: opened.exists() and opened.read_text())
        path = opened.read_text().removeprefix(f"http://127.0.0.1:{own.port}")
        assert path != own.root
        assert own.send("GET", path).headers["Location"] == own.root
        assert own.send("GET", path).status == 403


def test_bad_arguments_are_refused(cli, server):
    assert "no such file" in cli("app", "absent.csv", "--no-browser").err
    assert "cannot listen on port" in cli("app", "--port", server.port, "--no-browser").err


def test_neither_a_failed_fit_nor_a_dead_worker_stops_it(server):
    key = server.upload({"lab.csv": LAB})
    assert "no column" in server.ask("fit", data=key, options={"exclude": ["absent"]})["error"]["message"]
    for worker in psutil.Process(server.process.pid).children():
        worker.kill()
    assert soon(lambda: "map" in server.ask("fit", data=key))


def test_a_long_job_holds_up_no_other_tab_and_ends_when_its_page_hangs_up(server, tmp_path):
    np.save(tmp_path / "slow.npy", factor_data(500, 2000, 60))
    slow = {"data": server.upload({"slow.npy": tmp_path / "slow.npy"}), "options": {"n_components": 60}}
    quick = server.upload({"lab.csv": LAB})
    # Two hundred oblique rotations of sixty components would take many minutes.
    answer = server.send(
        "POST", "ask", {"kind": "fit", "tab": "a", **slow, "extras": {"rotation": "oblimin", "composite": True}}
    )
    assert "map" in json.loads(answer.readline())
    assert "overview" in server.ask("fit", tab="b", data=quick)
    before = {each.pid for each in psutil.Process(server.process.pid).children()}
    answer.close()
    assert "overview" in server.ask("fit", tab="a", data=quick)
    assert {each.pid for each in psutil.Process(server.process.pid).children()} == before


def test_a_file_of_the_command_line_is_read_again_once_it_is_corrected(tmp_path):
    events, path = [], tmp_path / "t.csv"
    runner, job = Runner(events.append), Job(Ask("fit", data="a"), {"a": Files([str(path)], ["t.csv"])})
    for rows in (30, 40):
        pd.DataFrame(factor_data(rows, 4), columns=list("abcd")).to_csv(path, index=False)
        runner.run(msgspec.json.encode(job))
        assert f"{rows} rows x 4" in events[-1]["overview"]


@pytest.mark.parametrize(
    ("options", "extras"),
    [
        ({}, {}),
        (
            {
                "n_components": 2,
                "scale": "pareto",
                "missing": "drop",
                "steps": ["sqrt@Ca,Mg"],
                "drop_rows": ["S008", "S009"],
            },
            {"rotation": "promax", "cutoff": 0.3, "composite": True, "reverse": ["pH", "O2"], "clusters": 3},
        ),
        (
            {
                "where": ["Site=Farm,Quarry", "Dilution=1"],
                "skip_rows": [3],
                "missing_values": ["-999", "24.97"],
                "center": False,
            },
            {},
        ),
        ({"annotations": "sheet", "align_to": "model", "exclude": ["Temp"], "variance": 0.7}, {"clusters": "auto"}),
    ],
)
def test_the_command_and_the_python_repeat_the_analysis(server, cli, tmp_path, monkeypatch, options, extras):
    monkeypatch.chdir(tmp_path)
    (data := tmp_path / "-my lab's.csv").write_bytes(LAB.read_bytes())
    el.fit(-pd.read_csv(LAB).iloc[:, 2:]).save("old.pca")
    pd.DataFrame({"SampleID": pd.read_csv(LAB)["SampleID"], "arm": ["u", "v"] * 60}).to_csv("sheet.csv", index=False)
    files = {"sheet": "sheet.csv", "model": "old.pca"}
    sent = {
        name: server.upload({files[value]: tmp_path / files[value]}) if name in ("annotations", "align_to") else value
        for name, value in options.items()
    }
    question = {"data": server.upload({data.name: data}), "options": sent, "extras": extras}
    repeat = server.ask("fit", **question)["repeat"]
    shown = pd.read_csv(io.BytesIO(server.download("scores", **question)), index_col=0)
    ran = cli(*shell_words(repeat["shell"])[1:])
    assert not ran.code, ran.err
    pd.testing.assert_frame_equal(pd.read_csv("-my lab's-scores.csv", index_col=0), shown, atol=1e-9)
    exec(repeat["python"], names := {})
    np.testing.assert_allclose(names["model"].scores, shown.filter(like="PC"), atol=1e-9)
    assert "composite" not in extras or names["ranking"]["rank"].tolist() == shown["rank"].tolist()
    assert "clusters" not in extras or names["clusters"].tolist() == shown["cluster"].tolist()


def test_a_saved_model_scores_and_screens_as_the_commands_do(server, cli, lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab.save("m.pca"), (tmp_path / "next.csv").write_bytes(LAB_NEXT.read_bytes())
    question = {"model": server.upload({"m.pca": tmp_path / "m.pca"}), "data": server.upload({"next.csv": LAB_NEXT})}
    for line in server.ask("fit", **question)["repeat"]["shell"].splitlines():
        assert not cli(*shell_words(line)[1:]).code
    for what in ("scores", "outliers"):
        assert server.download(what, **question) == (tmp_path / f"next-{what}.csv").read_bytes()


def test_every_figure_that_is_offered_is_drawn_as_its_command_draws_it(server, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lab.csv").write_bytes(LAB.read_bytes())
    question = {"data": server.upload({"lab.csv": LAB}), "extras": {"rotation": "varimax", "clusters": 2}}
    assert set(ui_strings.FIGURES) >= set(el.plots.__all__) - {"history", "rolling", "choice"}
    for kind in server.ask("fit", **question)["offers"]["figures"]:
        picture = {"kind": kind, "format": "svg", "width": 89, "components": [1, 3], "ellipses": "hull"}
        drawn = server.ask("download", what="picture", picture=picture, **question)
        content = server.send("GET", "files/" + drawn["file"]).read()
        assert b'width="252.28' in content, kind
        if kind in ("scores", "biplot", "eigenvalues", "correlation_circle"):
            assert not cli(*(words := shell_words(drawn["command"]))[1:]).code
            assert (tmp_path / words[words.index("--output") + 1]).read_bytes() == content


ROLES_TABLE = "id,name,site,year,a,b,c\n" + "".join(
    f"{at + 1},n{at},s{at % 3},{at % 2},{a},{b},{c}\n" for at, (a, b, c) in enumerate(factor_data(24, 3).round(3) + 9)
)


@pytest.mark.parametrize(
    "moves",
    [
        [(["year"], "group"), (["site"], "category"), (["year"], "analysed"), (["site"], "out"), (["site"], "group")],
        [(["id"], "analysed"), (["a"], "out"), (["b"], "supplementary"), (["a", "b"], "analysed")],
        [(["a"], "weight"), (["site"], "subject"), (["id"], "label"), (["name"], "out"), (["a"], "analysed")],
    ],
)
def test_a_column_gets_the_role_that_it_is_given_and_the_others_keep_theirs(server, moves):
    key, options, names = server.upload({"t.csv": ROLES_TABLE}), {}, ROLES_TABLE.partition("\n")[0].split(",")

    def roles():
        return {each["name"]: each["role"] for each in server.ask("table", data=key, options=options)["columns"]}

    for moved, role in moves:
        expected = roles() | ({"name": "out"} if role == "label" else {}) | dict.fromkeys(moved, role)
        assignment = {"role": role, "columns": [names.index(name) for name in moved]}
        options = server.ask("assign", data=key, options=options, assignment=assignment)["options"]
        assert roles() == expected
        assert "overview" in server.ask("fit", data=key, options=options)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_grid_marks_what_was_made_of_each_line_and_cell(server, tmp_path, suffix):
    body = [[f"r{at}", *row] for at, row in enumerate(factor_data(150, 3).round(2).tolist())]
    body[1][1], body[2][2], body[120][3] = None, -999, "3 kg"
    frame = pd.DataFrame([["My title", None, None, None], ["name", "a", "b", "c"], *body])
    getattr(frame, "to_csv" if suffix == "csv" else "to_excel")(tmp_path / f"t.{suffix}", index=False, header=False)
    question = {
        "data": server.upload({f"t.{suffix}": tmp_path / f"t.{suffix}"}),
        "options": {"missing_values": ["-999"], "skip_rows": [6]},
    }
    first = server.ask("table", **question)
    assert [row["kind"] for row in first["rows"][:7]] == [
        "skipped",
        "header",
        "data",
        "data",
        "data",
        "skipped",
        "data",
    ]
    assert [each["marks"][3:5] for each in first["columns"][1:3]] == [["missing", None], [None, "missing"]]
    assert first["columns"][2]["cells"][4].removesuffix(".0") == "-999"
    assert sum(first["columns"][1]["bars"]) == 148
    later = server.ask("table", **question, window=first["fault"])
    assert (later["columns"][3]["cells"][22], later["columns"][3]["marks"][22]) == ("3 kg", "faulty")


def test_every_option_has_a_control_and_no_word_hides_one_of_the_reports():
    assert sorted(each["name"] for section in controls() for each in section["controls"]) == sorted(DECLARED)
    assert not ui_strings.WORDS.keys() & WORDS.keys()


@pytest.mark.parametrize(
    ("accepted", "tag"),
    [("de,en;q=0.8,zh;q=0.5", "en"), ("zh-CN,zh", "zh-Hans"), ("fr, zh-HK", "zh-Hant-TW"), ("zh-Hans-HK", "zh-Hans")],
)
def test_the_language_follows_the_browser(server, accepted, tag):
    assert f'<html lang="{tag}">'.encode() in server.send("GET", "", headers={"Accept-Language": accepted}).read()


def test_a_dismissed_doubt_does_not_open_the_chapter(server):
    table = pd.DataFrame(factor_data(60, 4) + 20, columns=list("abcd")).round(2)
    table.loc[:4, "a"] = -999
    question = {"data": server.upload({"t.csv": table.to_csv(index=False)})}
    keys = [doubt["key"] for doubt in server.ask("fit", **question)["doubts"]]
    for dismissed in ([], keys):
        chapter = docx.Document(io.BytesIO(server.download("word", dismissed=dismissed, **question)))
        assert ("Check first" in [paragraph.text for paragraph in chapter.paragraphs]) == (not dismissed)
