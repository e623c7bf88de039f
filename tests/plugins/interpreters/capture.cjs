// A user's own capture. FAULT names the bug to plant in it.
const fault = process.env.FAULT;

exports.framecheck_capture = function capture(skip, count) {
  const holder = {}, usual = Error.prepareStackTrace;
  if (fault !== "default-limit") Error.stackTraceLimit = Infinity;
  Error.prepareStackTrace = (_, sites) => sites;
  Error.captureStackTrace(holder, capture);
  let sites = holder.stack;
  Error.prepareStackTrace = usual;
  if (fault === "no-async") sites = sites.filter((site) => !site.isAsync());
  if (fault === "wrong-skip" && skip > 0) skip++;
  return sites.slice(skip, skip + count).map((site) => fault !== "shifted-line" ? site :
    [site.getFileName(), site.getLineNumber() + site.isConstructor(), site.getFunctionName()]);
};
