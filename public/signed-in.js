// An MCP server's sign-in ends here. The shell, in another tab, checks and redeems what came back.
new BroadcastChannel("impromptu-sign-in").postMessage(location.href);
history.replaceState(null, "", location.pathname);
setTimeout(() => window.close(), 300);
