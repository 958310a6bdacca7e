"""The part of Schema Registry's REST API that Confluent's serializers and judgewatch use."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        schema = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        subject = self._path()[1]
        if schema.get("schemaType") == "AVRO":
            del schema["schemaType"]  # the real one leaves out its default
        schemas = self.server.schemas
        version = 1 + sum(each["subject"] == subject for each in schemas)
        names = {"subject": subject, "version": version, "guid": str(uuid.uuid4())}
        schemas.append(schema | names | {"id": len(schemas) + 1})
        self._answer(200, schemas[-1])

    def do_GET(self):
        self.server.requests.append(self.headers.get("Authorization"))
        if self.server.trouble:
            return self._answer(*self.server.trouble)
        match self._path():
            case ["schemas", "types"]:
                return self._answer(200, ["AVRO", "JSON"])
            case ["schemas", "ids", id_]:
                wanted = {"id": int(id_)}
            case ["schemas", "guids", guid]:
                wanted = {"guid": guid}
            case ["subjects", subject, "versions", version]:
                wanted = {"subject": subject, "version": int(version)}
            case _:
                return self._answer(404, {"error_code": 404, "message": "HTTP 404 Not Found"})
        for schema in self.server.schemas:
            if all(schema[key] == value for key, value in wanted.items()):
                return self._answer(200, schema)
        return self._answer(404, {"error_code": 40403, "message": "Schema not found"})

    def _path(self):
        return [unquote(part) for part in urlsplit(self.path).path.strip("/").split("/")]

    def _answer(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/vnd.schemaregistry.v1+json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class StandInRegistry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.schemas = []
        self.requests = []  # the Authorization header of each read
        self.trouble = None  # a status and a body, for every read
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()
