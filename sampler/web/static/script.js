// Conveniences only: every page works without them.

const REFRESH_MS = 10_000;

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  // A key that is held down must not label the next conversation too.
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  if (control.matches("button")) control.click();
  else control.focus();
});

// Browsers offer no clipboard over plain HTTP. The link is then followed, into the address bar.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-copy]");
  if (!link || !navigator.clipboard) return;
  event.preventDefault();
  await navigator.clipboard.writeText(link.href);
  link.textContent = "Copied";
});

async function refresh() {
  const main = document.querySelector("main[data-refresh]");
  if (!main || document.hidden || main.querySelector(":focus-visible")) return;
  if (!getSelection().isCollapsed) return;
  try {
    const answer = await fetch(location.href, { signal: AbortSignal.timeout(REFRESH_MS) });
    if (!answer.ok) throw new Error(answer.statusText);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    main.replaceWith(page.querySelector("main"));
  } catch {
    main.classList.add("stale"); // or a dead monitor would go on looking healthy
  }
}

setInterval(refresh, REFRESH_MS);
