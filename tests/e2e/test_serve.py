"""`serve` gives each side a server of its own, and failed requests are no measurement."""
import shutil
import socket
import sys

import pytest
from conftest import finding, rules

SERVER = """
    import http.server, os, sys
    status, size = map(int, open("answer").read().split())
    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        def do_GET(self):
            if status == 0: os._exit(7)
            self.send_response(status); self.send_header("Content-Length", size); self.end_headers()
            self.wfile.write(b"x" * size)
        def log_message(self, *args): pass
    server = http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    open(os.environ["HOME"] + "/servers", "a").write(f"{os.getpid()} ")
    server.serve_forever()
"""
URL = "http://127.0.0.1:$HOLDFAST_PORT/"
FETCH = f'[curl, -s, -o, /dev/null, -w, "size: %{{size_download}} B", "{URL}"]'
SERVE = f'[{sys.executable}, server.py, "$HOLDFAST_PORT"]'


@pytest.fixture
def service(project):
    project.write("server.py", SERVER)
    project.write("answer", "200 100")
    project.commit()
    return project


def gate(project, code, run=FETCH, hold="size: { regress: 5% }", serve=f"serve: {SERVE}"):
    project.config(f"api: {{ kind: bench, {serve}, run: {run}, runs: 2, explain: false, hold: {{ {hold} }} }}")
    return project.check("check", "--base", "HEAD", code=code)


def test_each_side_has_its_own_server_which_ends_with_the_check(service):
    assert gate(service, 0)["result"] == "HELD"
    service.write("answer", "200 200")
    assert gate(service, 1)["numbers"][0]["comparison"]["change"] == 1
    for pid in service.read("../home/servers").split():
        service.exec("kill", "-0", pid, code=1)


def test_the_client_is_not_profiled_in_the_servers_place(service):
    service.write("answer", "200 200")
    fetch = FETCH.replace("size: %{size_download} B", "took: %{size_download} ms")
    hold = "hold: { took: { regress: 5% } }"
    service.config(f"api: {{ kind: bench, serve: {SERVE}, run: {fetch}, runs: 2, {hold} }}")
    assert "the server does the work" in service.run("why", "api", "--base", "HEAD", code=None).stdout


def test_ready_is_waited_for(service):
    late = ("serve: 'echo 200 1 > answer; sleep 0.3; echo 200 50 > answer; "
            f"exec {sys.executable} server.py $HOLDFAST_PORT'")
    assert gate(service, 0, hold="size: { min: 50 B }", serve=f"{late}, ready: 'curl -f {URL}'")["result"] == "HELD"
    check = gate(service, 3, serve=f"serve: {SERVE}, ready: 'echo not yet; false', setup_timeout: 2s")
    assert "did not pass `ready`" in check["summary"] and "not yet" in finding(check, "server-failed")["detail"]


@pytest.mark.parametrize("serve, cause", [
    (f"serve: {SERVE}", "the server ended (exit 7)"),
    ("serve: 'sleep 60 &'", "must stay in the foreground"),
    ("serve: sleep 60, setup_timeout: 0.2s", "did not listen on $HOLDFAST_PORT"),
])
def test_a_server_that_ends_or_never_listens_is_untrusted(service, serve, cause):
    service.write("answer", "0 100")
    check = gate(service, 3, serve=serve)
    assert rules(check) == ["server-failed"] and cause in check["summary"]


def test_a_server_that_setup_starts_on_a_fixed_port_is_refused(service):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    service.write("answer", "200 200")
    fetch = f"curl -s -o /dev/null -w 'size: %{{size_download}} B' http://127.0.0.1:{port}/"
    setup = f"{sys.executable} server.py {port} >/dev/null 2>&1 & until {fetch}; do sleep 0.05; done"
    check = gate(service, 3, run=f'"cat server.py >/dev/null; {fetch}"', serve=f'setup: "{setup}"')
    assert f"port {port}" in finding(check, "same-file")["message"] and "`serve`" in check["next"]


def test_the_test_step_serves_the_base_too(service):
    service.write("answer", "500 100")
    script = f"echo 1..1; curl -sf -o /dev/null {URL} && echo ok 1 - get || {{ echo not ok 1 - get; exit 1; }}"
    check = service.check("test", "--base", "HEAD", "--serve", f"{sys.executable} server.py $HOLDFAST_PORT",
                          "--cmd", script, code=1)
    assert check["tests"][0]["blame"] == "change"


@pytest.mark.parametrize("tool", ["wrk -t1 -c1 -d1s", "ab -n 4", "hey -n 4 -c 1"])
def test_a_load_tools_failed_requests_are_untrusted_unless_a_rule_judges_them(service, tool):
    if not shutil.which(tool.split()[0]):
        pytest.skip(f"{tool} is not installed")
    options = {"run": f"'{tool} {URL}'", "serve": f"serve: {SERVE}, warmup: 0"}
    gate(service, 0, hold="process.wall: { max: 1 min }", **options)
    service.write("answer", "503 100")
    assert rules(gate(service, 3, hold="process.wall: { max: 1 min }", **options)) == ["requests-failed"]
    assert rules(gate(service, 1, hold="failed_requests: { max: 0 }", **options)) == ["limit-exceeded"]
