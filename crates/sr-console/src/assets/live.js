// Keeps the list of waiting calls fresh. New calls are added at the end, and one that has gone keeps
// its place, so that no button moves under a pointer and no comment is lost.
const PAUSE_MS = 2000;
const HIDDEN_PAUSE_MS = 20000;
const waiting = document.getElementById("waiting");
const live = document.getElementById("live");
const title = document.title;

function say(trouble) {
  live.textContent = trouble;
  live.hidden = !trouble;
}

function showCount() {
  document.title = waiting.dataset.count === "0" ? title : `(${waiting.dataset.count}) ${title}`;
}

function merge(page) {
  const fresh = page.getElementById("waiting");
  for (const card of waiting.children) {
    const isGone = !page.getElementById(card.id);
    card.classList.toggle("gone", isGone);
    for (const control of card.querySelectorAll("button, textarea, .pick")) {
      control.disabled = isGone;
      if (isGone) control.checked = false;
    }
  }
  waiting.append(...[...fresh.children].filter((card) => !document.getElementById(card.id)));
  Object.assign(waiting.dataset, fresh.dataset);
  document.getElementById("nothing").hidden = waiting.children.length > 0;
  document.getElementById("after").replaceWith(page.getElementById("after"));
  showCount();
}

async function refresh() {
  const url = new URL(location.href);
  url.searchParams.set("known", waiting.dataset.version);
  const reply = await fetch(url, { signal: AbortSignal.timeout(30000) });
  if (reply.status === 401) return say("Your session has ended. Reload the page.");
  if (!reply.ok) throw new Error(reply.statusText);
  if (reply.status === 200) merge(new DOMParser().parseFromString(await reply.text(), "text/html"));
  say("");
}

async function keepFresh() {
  for (;;) {
    await new Promise((wake) => {
      document.onvisibilitychange = wake;
      setTimeout(wake, document.hidden ? HIDDEN_PAUSE_MS : PAUSE_MS);
    });
    await refresh().catch(() => say("This list may be out of date. Trying again."));
  }
}

// The counts in the address are about the last form, and a reload should not repeat them.
const address = new URL(location.href);
for (const name of ["granted", "refused", "missed"]) address.searchParams.delete(name);
history.replaceState(null, "", address);
showCount();
keepFresh();
