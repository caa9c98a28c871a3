// Usage: node h2_server.mjs KEY CERTIFICATE [ACTION]...
//
// An openai-chat server on loopback that speaks HTTP/2 and HTTP/1.1 over TLS. Each HTTP/2 request gets the next of
// `actions`, and every other request an answer. It prints its port, then the HTTP version of each request, and runs
// until its input ends.
import { readFileSync } from "node:fs";
import http2 from "node:http2";
import net from "node:net";

const [key, certificate, ...script] = process.argv.slice(2);
const frame = (delta, stop) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: stop }] })}\n\n`;
const start = frame({ content: "Fine." });
const end = `${frame({}, "stop")}data: [DONE]\n\n`;
const ignore = () => {};
const silenced = new Set(); // the ports of the connections on which the relay passes nothing
const begin = (response) => response.writeHead(200, { "content-type": "text/event-stream" });

const actions = {
  answer: (request, response) => request.on("end", () => begin(response).end(start + end)),
  silence: (request) => silenced.add(request.socket.remotePort),
  "start-then-silence": (request, response) => {
    const port = request.socket.remotePort;
    begin(response).write(start);
    setTimeout(() => silenced.add(port), 100);
  },
  REFUSED_STREAM: (request) => request.stream.close(http2.constants.NGHTTP2_REFUSED_STREAM),
  HTTP_1_1_REQUIRED: (request) => request.stream.close(http2.constants.NGHTTP2_HTTP_1_1_REQUIRED),
};

const options = { key: readFileSync(key), cert: readFileSync(certificate), allowHTTP1: true };
const server = http2.createSecureServer(options, (request, response) => {
  console.log(request.httpVersion);
  request.stream?.on("error", ignore);
  request.on("error", ignore).resume();
  actions[(request.stream && script.shift()) ?? "answer"](request, response);
});

// A silenced connection stays open and takes bytes, as one through a stuck proxy does. Not even a PING is answered.
const relay = net.createServer((near) => {
  const far = net.connect(server.address().port, "127.0.0.1");
  for (const [from, to] of [
    [near, far],
    [far, near],
  ]) {
    from.on("error", ignore).on("data", (bytes) => silenced.has(far.localPort) || to.write(bytes));
    from.on("close", () => silenced.has(far.localPort) || to.end());
  }
});

server.listen(0, "127.0.0.1", () =>
  relay.listen(0, "127.0.0.1", () => console.log(String(relay.address().port))),
);
process.stdin.on("end", () => process.exit()).resume();
