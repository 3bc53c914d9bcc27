// Just enough HTTP/1.1 for the drivers. Any error ends the run, so that no failure is counted as a move.
const net = require("net");

// Connects, and calls `take(text)` with all that is unread. It returns how much it used: 0 to wait for more.
function connect(port, take) {
  let unread = "";
  const socket = net.connect({
    port,
    host: "127.0.0.1",
    noDelay: true,
    onread: {
      buffer: Buffer.allocUnsafe(65536),
      callback(length, buffer) {
        unread += buffer.latin1Slice(0, length);
        for (let used; unread && (used = take(unread)); ) unread = unread.slice(used);
      },
    },
  });
  return socket;
}

// Passes the reply's head to `check`, and what follows it to `take`.
function afterHead(check, take) {
  let begun = false;
  return (text) => {
    if (begun) return take(text);
    const end = text.indexOf("\r\n\r\n");
    if (end < 0) return 0;
    check(text);
    begun = true;
    return end + 4;
  };
}

function expectStatus(prefix) {
  return (reply) => {
    if (!reply.startsWith(`HTTP/1.1 ${prefix}`)) throw new Error(reply);
  };
}

// A function that makes JSON requests on one kept-alive connection.
function requester(port) {
  const waiting = [];
  const take = (text) => {
    const start = text.indexOf("\r\n\r\n") + 4;
    if (start < 4) return 0;
    const end = start + Number(/content-length: (\d+)/i.exec(text)[1]);
    if (text.length < end) return 0;
    expectStatus("20")(text);
    waiting.shift()(JSON.parse(text.slice(start, end)));
    return end;
  };
  let socket;
  return (method, path, body, headers = "") => {
    if (!socket?.writable) socket = connect(port, take);
    const json = JSON.stringify(body);
    socket.write(
      `${method} ${path} HTTP/1.1\r\nHost: localhost\r\n${headers}` +
        `Content-Type: application/json\r\nContent-Length: ${json.length}\r\n\r\n${json}`,
      "latin1",
    );
    return new Promise((resolve) => waiting.push(resolve));
  };
}

const pick = (choices) => choices[Math.floor(Math.random() * choices.length)];

module.exports = { afterHead, connect, expectStatus, pick, requester };
