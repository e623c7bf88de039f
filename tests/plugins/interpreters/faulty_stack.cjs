// Plants the bug that FAULT names in Node's own backtraces. Load it with --require.
const fault = process.env.FAULT;

// Each gives the lines of a stack's text.
const formats = {
  "dropped-frame": (sites) => sites.filter((site) => site.getFunctionName() !== "m1"),
  "shifted-line": (sites) => sites.map((site) => site.getFunctionName() !== "m0" ? site :
    String(site).replace(/:(\d+)(:\d+\))$/, (_, line, rest) => `:${Number(line) + 1}${rest}`)),
  "lost-owner": (sites) => sites.map((site) => String(site).replace(/^Owner\d+\./, "")),
  // Call sites are as V8 made them, so this is a formatter that knows nothing of source maps.
  "not-mapped": (sites) => sites,
};
if (fault in formats) {
  Error.prepareStackTrace = (error, sites) => [error, ...formats[fault](sites)].join("\n    at ");
}

// Skips one function further than it is told to.
if (fault === "wrong-skip") {
  const capture = Error.captureStackTrace;
  Error.captureStackTrace = function faulty(holder, target = faulty) {
    capture(holder, target.name === "m0" ? target.caller : target);
  };
}

// Loses a frame of every run of more than two.
if (fault === "short-run") {
  const capture = Error.captureStackTrace;
  Error.captureStackTrace = function faulty(holder, target = faulty) {
    capture(holder, target);
    if (Array.isArray(holder.stack)) {
      holder.stack = holder.stack.filter((site) => !/^step3of/.test(site.getFunctionName()));
    }
  };
}
