"""A server on loopback that stands in for GitHub and GitLab: their APIs for comments, and the files of releases."""
import contextlib
import hashlib
import io
import itertools
import json
import platform
import re
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from conftest import BINARY, ROOT

TOKEN = "the-token-that-writes"
READ_ONLY_TOKEN = "the-token-that-reads"
BOT = "the-bot"
VERSION = re.search(r"project\(holdfast VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
ASSET = f"holdfast-{VERSION}-linux-{platform.machine()}.tar.gz"

# The path of the list, that of one comment, the method that edits, and the most characters in a comment.
APIS = {
    "github": ("/repos/demo/gate/issues/7/comments", r"/repos/demo/gate/issues/comments/(\d+)", "PATCH", 65536),
    "gitlab": ("/api/v4/projects/42/merge_requests/7/notes", r"/api/v4/projects/42/merge_requests/7/notes/(\d+)",
               "PUT", 1000000),
}


class Host:
    def __init__(self, kind):
        self.kind, self.url = kind, ""
        self.comments, self.files, self.requests = {}, {}, []
        # Each is tried on every request, as hook(method, path), and may give an answer in place of the API's.
        self.hooks = []
        self._ids = itertools.count(5_000_000_000)

    def add(self, body, author=BOT):
        number = next(self._ids)
        self.comments[number] = {"author": author, "body": body}
        return number

    def bodies(self, author=BOT):
        return [comment["body"] for comment in self.comments.values() if comment["author"] == author]

    def once(self, method, action):
        """Runs `action` at the next such request for comments."""
        def hook(asked, path):
            if asked == method and path.endswith(("comments", "notes")):
                self.hooks.remove(hook)
                return action()
        self.hooks.append(hook)

    def release(self, folder):
        """Publishes a release whose holdfast says that it is the release's."""
        script = f'#!/bin/sh\necho "started from the release" >&2\nexec "{BINARY}" "$@"\n'.encode()
        entry = tarfile.TarInfo(f"{ASSET.removesuffix('.tar.gz')}/bin/holdfast")
        entry.size, entry.mode = len(script), 0o755
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            archive.addfile(entry, io.BytesIO(script))
        sums = f"{'0' * 64}  {ASSET}.sig\n{hashlib.sha256(packed.getvalue()).hexdigest()}  {ASSET}\n"
        self.files.update({f"{folder}/{ASSET}": packed.getvalue(), f"{folder}/SHA256SUMS": sums.encode()})

    def variables(self, run=100):
        """What a job of request 7 knows of its host."""
        if self.kind == "github":
            return {"GITHUB_SERVER_URL": self.url, "GITHUB_API_URL": self.url, "GITHUB_RUN_ID": str(run),
                    "GITHUB_GRAPHQL_URL": f"{self.url}/graphql", "GITHUB_REPOSITORY": "demo/gate"}
        return {"CI_API_V4_URL": f"{self.url}/api/v4", "CI_MERGE_REQUEST_PROJECT_ID": "42", "CI_MERGE_REQUEST_IID": "7",
                "CI_PIPELINE_ID": str(run), "CI_JOB_URL": f"{self.url}/demo/gate/-/jobs/{run}"}

    def _shown(self, number):
        author, body = self.comments[number]["author"], self.comments[number]["body"]
        who = {"user": {"login": author}} if self.kind == "github" else {"author": {"username": author}}
        return {"id": number, "body": body, **who}

    def _page(self, query):
        size = min(int(query.get("per_page", [20])[0]), 100)
        page = int(query.get("page", [1])[0])
        numbers = sorted(self.comments, reverse=self.kind == "gitlab" and query.get("sort") != ["asc"])
        relation = "next" if page * size < len(numbers) else "first"
        link = {"Link": f'<{self.url}/elsewhere>; rel="{relation}"'}
        return 200, link, [self._shown(number) for number in numbers[(page - 1) * size:page * size]]

    def answer(self, method, target, headers, data):
        """The status, the headers, and bytes or JSON."""
        path, query = urlsplit(target).path, parse_qs(urlsplit(target).query)
        self.requests.append((method, path))
        for hook in list(self.hooks):
            if answer := hook(method, path):
                return answer
        if path in self.files:
            return 302, {"Location": f"/storage{path}"}, b""
        if path.removeprefix("/storage") in self.files:
            return 200, {}, self.files[path.removeprefix("/storage")]
        listing, single, edit, longest = APIS[self.kind]
        one = re.fullmatch(single, path)
        if path not in (listing, "/graphql", "/api/v4/user") and not (one and int(one[1]) in self.comments):
            return 404, {}, {"message": "Not Found"}
        if headers["Authorization"] not in (f"Bearer {TOKEN}", f"Bearer {READ_ONLY_TOKEN}"):
            return 401, {}, {"message": f"Bad credentials: {headers['Authorization']}"}
        if (self.kind, method, path) == ("github", "POST", "/graphql") and "viewer" in json.loads(data)["query"]:
            return 200, {}, {"data": {"viewer": {"login": BOT}}}
        if (self.kind, method, path) == ("gitlab", "GET", "/api/v4/user"):
            return 200, {}, {"username": BOT}
        if (method, path) == ("GET", listing):
            return self._page(query)
        if headers["Authorization"].endswith(READ_ONLY_TOKEN):
            return 403, {"x-ratelimit-remaining": "999"}, {"message": "Resource not accessible by integration"}
        if method == "DELETE" and one:
            del self.comments[int(one[1])]
            return 204, {}, b""
        body = json.loads(data)["body"]
        if len(body) > longest or headers["Content-Type"] != "application/json":
            return 422, {}, {"message": "Validation Failed"}
        if (method, path) == ("POST", listing):
            return 201, {}, self._shown(self.add(body))
        if method == edit and one:
            self.comments[int(one[1])]["body"] = body
            return 200, {}, self._shown(int(one[1]))
        return 404, {}, {"message": "Not Found"}


@contextlib.contextmanager
def serving(kind):
    host = Host(kind)

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = host.answer(self.command, self.path, self.headers, data)
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(body)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        host.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield host
        finally:
            server.shutdown()
