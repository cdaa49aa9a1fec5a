// Preloaded into the conformance suite, whose servers would listen on every interface.
// Giving `listen` a host would make it asynchronous, and the suite reads the port at once.
const { Server } = require("node:net");

const bind = Server.prototype._listen2;
Server.prototype._listen2 = function (address, port, family, ...rest) {
  return bind.call(this, address ?? "127.0.0.1", port, address ? family : 4, ...rest);
};
