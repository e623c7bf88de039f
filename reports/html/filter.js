// Filters the findings of the report, and opens the one that a link leads to.
"use strict";
const bar = document.getElementById("filter");
const cards = [...document.querySelectorAll("article[id]")];
const folds = [...document.querySelectorAll("details")];
let texts; // Read on first use, so that a long report opens at once.

// Every word must occur in a finding. Case and the dash of "missing-frame" do not matter.
const plain = text => text.toLowerCase().replaceAll("-", " ");

function filter(query) {
  const words = query.split(/\s+/).filter(Boolean).map(plain);
  texts ??= cards.map(card => plain(card.textContent));
  let shown = 0;
  cards.forEach((card, index) => {
    card.hidden = !words.every(word => texts[index].includes(word));
    shown += !card.hidden;
  });
  // While filtering, the findings follow the box at once, with no tables between them.
  document.body.classList.toggle("filtering", words.length > 0);
  for (const fold of folds) fold.open = words.length > 0;
  bar.querySelector("output").value = words.length ? `${shown} of ${cards.length}` : "";
}

function reveal() {
  const card = document.getElementById(location.hash.slice(1))?.closest("article");
  if (!card) return;
  if (card.hidden) filter(bar.querySelector("input").value = "");
  card.closest("details")?.setAttribute("open", "");
  card.scrollIntoView();
}

if (bar) {
  bar.hidden = false;
  bar.addEventListener("input", event => filter(event.target.value));
}
addEventListener("hashchange", reveal);
reveal();
