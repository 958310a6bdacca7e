"""An OAuth server that grants unsigned tokens to one client."""

import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

CLIENT_SECRET = "the-client's-secret"


def unsigned_token(subject, seconds=600):
    claims = {"sub": subject, "iat": time.time() - 3600, "exp": time.time() + seconds}
    parts = [json.dumps(part).encode() for part in ({"alg": "none"}, claims)]
    return "".join(f"{base64.urlsafe_b64encode(part).decode().rstrip('=')}." for part in parts)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.server.forms.append(form)
        login = base64.b64decode(self.headers["Authorization"].removeprefix("Basic ")).decode()
        client, _, secret = login.partition(":")
        status = self.server.failing or (200 if secret == CLIENT_SECRET else 401)
        grant = {"access_token": unsigned_token(client), "expires_in": "600"}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(grant if status == 200 else {"error": login}).encode())

    def log_message(self, *_):
        pass


class TokenEndpoint(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/token"
        self.forms, self.failing = [], None
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()
