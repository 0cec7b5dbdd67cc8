// Asking the server.

const STALE = 409;

class Refusal extends Error {
  /** `status` is 0 where no answer came; `choices` make it a question. */
  constructor(message, status = 0, choices = null) {
    super(message);
    Object.assign(this, { status, choices, isStale: status === STALE, isFailure: status === 0 || status >= 500 });
  }
}

export const address = (path, query = {}) => `${path}?${new URLSearchParams(query)}`;

async function request(url, options) {
  const answer = await fetch(url, options).catch(() => {
    throw new Refusal("the app does not answer");
  });
  if (answer.ok) return answer.headers.get("content-type").includes("json") ? answer.json() : null;
  const { message, choices } = await answer.json().catch(() => ({}));
  throw new Refusal(message ?? `the app failed (${answer.status})`, answer.status, choices);
}

export const get = (path, query, options) => request(address(path, query), options);

export const post = (path, body = {}) =>
  request(path, { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } });

export const put = (path, query, file) => request(address(path, query), { method: "PUT", body: file });
