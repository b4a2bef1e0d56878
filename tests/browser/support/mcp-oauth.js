// An authorization server that approves at once, in front of an MCP server's handler.

import { createHash, randomUUID } from "node:crypto";

export function withOAuth(handle) {
  const challenges = new Map();
  const bearers = new Set();
  return async (request) => {
    const { origin, pathname, searchParams: query } = new URL(request.url);
    switch (pathname) {
      case "/.well-known/oauth-protected-resource/mcp":
        return Response.json({ resource: `${origin}/mcp`, authorization_servers: [origin] });
      case "/.well-known/oauth-authorization-server":
        return Response.json({
          issuer: origin,
          authorization_endpoint: `${origin}/authorize`,
          token_endpoint: `${origin}/token`,
          registration_endpoint: `${origin}/register`,
          code_challenge_methods_supported: ["S256"],
          authorization_response_iss_parameter_supported: true,
        });
      case "/register":
        return Response.json({ ...(await request.json()), client_id: randomUUID() }, { status: 201 });
      case "/authorize": {
        const code = randomUUID();
        challenges.set(code, query.get("code_challenge"));
        const back = new URL(query.get("redirect_uri"));
        for (const pair of Object.entries({ code, state: query.get("state"), iss: origin }))
          back.searchParams.set(...pair);
        return Response.redirect(back);
      }
      case "/token": {
        const form = new URLSearchParams(await request.text());
        const proof = createHash("sha256")
          .update(form.get("code_verifier") ?? "")
          .digest("base64url");
        if (challenges.get(form.get("code")) !== proof)
          return Response.json({ error: "invalid_grant" }, { status: 400 });
        challenges.delete(form.get("code"));
        const token = `mcp-token-${randomUUID()}`;
        bearers.add(`Bearer ${token}`);
        return Response.json({ access_token: token, token_type: "Bearer" });
      }
    }
    if (bearers.has(request.headers.get("authorization"))) return handle(request);
    const challenge = `Bearer resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"`;
    return new Response(null, { status: 401, headers: { "www-authenticate": challenge } });
  };
}
