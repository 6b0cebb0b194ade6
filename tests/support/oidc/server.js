// A real OpenID provider on a free loopback port. Standard input gives its clients; it ends when that closes.
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const input = createInterface({ input: process.stdin }).on("close", () => process.exit());
const clients = JSON.parse((await once(input, "line"))[0]);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;

const people = new Map();
const key = (...kind) => generateKeyPairSync(...kind).privateKey.export({ format: "jwk" });
const provider = new Provider(issuer, {
  clients,
  jwks: { keys: [key("rsa", { modulusLength: 2048 }), key("ec", { namedCurve: "P-256" })] },
  cookies: { keys: ["for tests"] },
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["name"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => people.get(sub) }),
});

const PAGE = `<!doctype html><title>Staff login</title><form method="post">
  <label>Id <input name="sub"></label> <label>Address <input name="email"></label>
  <label>Full name <input name="name"></label> <label><input type="checkbox" name="verified" checked> Verified</label>
  <button>Allow</button> <button name="cancel" value="1">Cancel</button></form>`;

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") return response.setHeader("content-type", "text/html").end(PAGE);
  const { sub, email, name, verified, cancel } = Object.fromEntries(new URLSearchParams(await text(request)));
  if (cancel) return provider.interactionFinished(request, response, { error: "access_denied" });
  people.set(sub, { sub, email, name, email_verified: Boolean(verified) });
  const grant = new provider.Grant({ accountId: sub, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId: sub }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const answer = provider.callback();
server.on("request", (request, response) => (request.url.startsWith("/interaction/") ? interact : answer)(request, response));
console.log(issuer);
