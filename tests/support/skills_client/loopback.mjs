// Even with DO_NOT_TRACK, the client asks GitHub whether its source is a public repository.
const original = globalThis.fetch;
globalThis.fetch = async (address, options) => {
  if (new URL(address).hostname !== "127.0.0.1") throw new Error(`Tests stay on this machine: ${address}`);
  return original(address, options);
};
