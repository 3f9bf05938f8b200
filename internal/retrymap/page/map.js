const form = document.querySelector("form");
const cards = [...document.querySelectorAll("article")].map((card) => {
	const files = [...card.querySelectorAll("code")].map((code) => code.title);
	return { card, text: [card.textContent, ...files].join(" ").toLowerCase() };
});

function filter() {
	const { words, least, nested, unguarded, shown } = form.elements;
	const wanted = words.value.toLowerCase().split(" ");
	for (const { card, text } of cards) {
		card.hidden =
			!wanted.every((word) => text.includes(word)) ||
			Number(card.dataset.requests) < Number(least.value) ||
			(nested.checked && card.dataset.nested !== "true") ||
			(unguarded.checked && card.dataset.guards !== "0");
	}
	for (const group of document.querySelectorAll(".group")) {
		const others = group.querySelector("details");
		group.hidden = !group.querySelector("article:not([hidden])");
		if (others) {
			others.hidden = !others.querySelector("article:not([hidden])");
			others.open = group.firstElementChild.hidden; // or else a match would not show
		}
	}
	shown.value = cards.filter(({ card }) => !card.hidden).length + " of " + cards.length + " paths. Select a box for its source.";
}

function toggleSource(button) {
	const card = button.closest("article");
	const source = card.querySelector(".source");
	const opens = button.getAttribute("aria-expanded") === "false";
	for (const other of card.querySelectorAll("[data-excerpt]")) {
		other.setAttribute("aria-expanded", opens && other === button);
	}
	source.replaceChildren(document.getElementById("excerpt" + button.dataset.excerpt).content.cloneNode(true));
	source.hidden = !opens;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", (event) => {
	const button = event.target.closest("[data-excerpt]");
	if (button) toggleSource(button);
});
filter();
