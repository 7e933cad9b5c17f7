const timeoutSeconds = 15; // The server gives up a query after 10.

// pin names the version that the screen shows. Every request asks for that one, so that the figures agree.
let pin = "";
export const usePin = (name) => (pin = name);

// get calls a route of the API. A list is sent by repeating its parameter, and "" is not sent at all.
// The result is the answer with one more property, `took`: the engine's time in nanoseconds.
export async function get(route, parameters = {}, signal = undefined) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries({ ...parameters, pin: route === "versions" ? "" : pin })) {
    if (values === "") continue;
    for (const value of [values].flat()) query.append(name, value);
  }
  // The origin is spelt out because fetch refuses an address that inherits a user name and password.
  const address = new URL(`api/${route}?${query}`, location.origin + location.pathname);
  const timeout = AbortSignal.timeout(1000 * timeoutSeconds);
  const explain = (error) => {
    if (signal?.aborted) throw error;
    throw new Error(timeout.aborted ? `The server did not answer in ${timeoutSeconds} seconds.` : "The server cannot be reached.");
  };
  const response = await fetch(address, { signal: AbortSignal.any([timeout, signal ?? timeout]) }).catch(explain);
  const isJSON = response.headers.get("Content-Type")?.startsWith("application/json");
  if (!isJSON) {
    throw new Error(`The server answered with status ${response.status} and no JSON.`);
  }
  const answer = await response.json().catch(explain);
  if (!response.ok) throw new Error(answer.error ?? `The server answered with status ${response.status}.`);
  const milliseconds = /engine;dur=([\d.]+)/.exec(response.headers.get("Server-Timing"))?.[1];
  return { ...answer, took: milliseconds && 1e6 * milliseconds };
}
