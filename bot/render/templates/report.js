"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const quoted = (mark) => all(".finding", mark.closest(".passage")).filter(
  (card) => mark.dataset.for.split(" ").includes(card.id));

function filter() {
  const hidden = all(".filters input[value]:not(:checked)").map((box) => box.value);
  const only = document.getElementById("only")?.checked;
  for (const item of all("[data-group]")) item.hidden = hidden.includes(item.dataset.group);
  for (const mark of all("mark")) mark.classList.toggle("off", quoted(mark).every((card) => card.hidden));
  for (const passage of all(".passage")) {
    passage.hidden = only && !passage.querySelector(".finding:not([hidden])");
  }
}
document.querySelector(".filters").addEventListener("change", filter);
filter(); // a browser restores the boxes on reload

// A link into text that the filter hides brings that text back.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const target = link && document.getElementById(link.hash.slice(1));
  const passage = target?.closest(".passage");
  if (passage) passage.hidden = false;
  if (target?.matches(".finding")) target.open = true;
});

let visited = -1;
document.getElementById("next")?.addEventListener("click", () => {
  const cards = all(".finding:not([hidden])");
  if (!cards.length) return;
  visited = (visited + 1) % cards.length;
  for (const lit of all(".lit")) lit.classList.remove("lit");
  cards[visited].open = true;
  cards[visited].classList.add("lit");
  (cards[visited].closest(".passage") ?? cards[visited]).scrollIntoView();
});

for (const mark of all("mark")) {
  for (const card of quoted(mark)) {
    for (const [source, other] of [[mark, card], [card, mark]]) {
      source.addEventListener("mouseenter", () => other.classList.add("lit"));
      source.addEventListener("mouseleave", () => other.classList.remove("lit"));
    }
  }
}

for (const map of all(".map")) {
  const svg = map.querySelector("svg");
  const chips = new Map(all(".chip", map).map((chip) => [chip.hash.slice(1), chip]));
  const edges = [...chips.values()].flatMap((chip) =>
    chip.dataset.uses.split(" ").filter(Boolean).map((id) => [chips.get(id), chip]));
  // At rest, a short paper shows the lines that no longer path implies. A long one's would be a tangle.
  const direct = (edge) => {
    const reached = new Set([edge[0]]);
    for (const chip of reached) {
      for (const other of edges) if (other !== edge && other[0] === chip) reached.add(other[1]);
    }
    return !reached.has(edge[1]);
  };
  const resting = map.matches(".layered") ? edges.filter(direct) : [];

  function line(from, to, kind) {
    const middle = (chip) => chip.offsetLeft + chip.offsetWidth / 2;
    const down = Math.sign(to.offsetTop - from.offsetTop);
    const [x1, y1] = [middle(from), from.offsetTop + (down > 0 ? from.offsetHeight : 0)];
    const [x2, y2] = [middle(to), to.offsetTop + (down < 0 ? to.offsetHeight : 0)];
    const bend = down ? down * 18 : -Math.min(26, 10 + Math.abs(x2 - x1) / 20);
    const tip = down < 0 ? 5 : -5;
    const path = document.createElementNS(svg.namespaceURI, "path");
    const curve = `M${x1} ${y1}C${x1} ${y1 + bend} ${x2} ${down ? y2 - bend : y2 + bend} ${x2} ${y2}`;
    path.setAttribute("d", `${curve}m-3 ${tip}l3 ${-tip}l3 ${tip}`);
    path.setAttribute("class", kind);
    return path;
  }

  function draw(chosen) {
    const shown = chosen ? edges.filter((edge) => edge.includes(chosen)) : resting;
    svg.replaceChildren(...shown.map(([from, to]) =>
      line(from, to, !chosen ? "" : to === chosen ? "needs" : "feeds")));
    const near = new Set([chosen, ...shown.flat()]);
    map.classList.toggle("tracing", Boolean(chosen));
    for (const chip of chips.values()) chip.classList.toggle("near", near.has(chip));
  }

  for (const type of ["mouseover", "focusin"]) {
    map.addEventListener(type, (event) => draw(event.target.closest(".chip")));
  }
  for (const type of ["mouseleave", "focusout"]) map.addEventListener(type, () => draw(null));
  new ResizeObserver(() => draw(null)).observe(map);
}
