// usage: node tls_server.mjs CERTIFICATE KEY ANSWER [ACTION]...
//
// Serves HTTP/2 and HTTP/1.1 over TLS on loopback. Each HTTP/2 request gets the next action, and
// any other the answer. With "hang" before the actions, the first connection gets no handshake.
// It prints its port, and when its input ends, "CONNECTION:VERSION" for each request.
import { readFileSync } from "node:fs";
import http2 from "node:http2";
import net from "node:net";

const [certificate, key, answerFile, ...script] = process.argv.slice(2);
const answer = readFileSync(answerFile);
const sockets = []; // in the order in which they came
const deafSockets = new Set();
const log = [];
const kept = [];
const ignore = () => {};

const socketOf = (request) => sockets.find((at) => at.remotePort === request.socket.remotePort);
const reset = (code) => (request) => request.stream.close(code);

const actions = {
  // A body that is not whole JSON was damaged on its way.
  answer: (request, response) => {
    const pieces = [];
    request.on("data", (piece) => pieces.push(piece));
    request.on("end", () => {
      JSON.parse(Buffer.concat(pieces).toString());
      for (const finish of kept.splice(0)) finish();
      response.end(answer);
    });
  },
  // The answer comes at once, while the body is still on its way.
  early: (request, response) => response.end(answer),
  // The body is never read.
  unread: ignore,
  // Keep-alives come until another request has had its answer.
  keep: (request, response) => {
    const timer = setInterval(() => response.write(": alive\n\n"), 20);
    kept.push(() => {
      clearInterval(timer);
      response.end(answer);
    });
  },
  // No later request on this connection is heard either.
  deaf: (request) => deafSockets.add(socketOf(request)),
  drop: (request) => socketOf(request).resetAndDestroy(),
  close: (request) => socketOf(request).destroy(),
  REFUSED_STREAM: reset(http2.constants.NGHTTP2_REFUSED_STREAM),
  HTTP_1_1_REQUIRED: reset(http2.constants.NGHTTP2_HTTP_1_1_REQUIRED),
  INTERNAL_ERROR: reset(http2.constants.NGHTTP2_INTERNAL_ERROR),
};

const options = { cert: readFileSync(certificate), key: readFileSync(key), allowHTTP1: true };
const server = http2.createSecureServer(options, (request, response) => {
  log.push(`${sockets.indexOf(socketOf(request)) + 1}:${request.httpVersion}`);
  request.on("error", ignore);
  request.stream?.on("error", ignore);
  if (deafSockets.has(socketOf(request))) return;
  actions[(request.stream && script.shift()) ?? "answer"](request, response);
});

const listener = net.createServer((socket) => {
  sockets.push(socket.on("error", ignore));
  if (script[0] === "hang") script.shift();
  else server.emit("connection", socket);
});

listener.listen(0, "127.0.0.1", () => process.stdout.write(String(listener.address().port)));
process.stdin.resume().on("end", () => process.stdout.write(log.join(" "), () => process.exit()));
