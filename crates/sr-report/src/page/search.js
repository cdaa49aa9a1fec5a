// Shows the routes that hold every word of the search. `?q=WORDS` in the address starts one.
const input = document.querySelector("input");
const routes = [...document.querySelectorAll(".route")].map((row) => ({
  row,
  text: [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase(),
}));

function search() {
  const words = input.value.toLowerCase().split(/\s+/);
  for (const { row, text } of routes) {
    row.hidden = !words.every((word) => text.includes(word));
  }
  const shown = routes.filter(({ row }) => !row.hidden).length;
  document.querySelector("output").textContent = `${shown} of ${routes.length} routes`;
}

input.value = new URLSearchParams(location.search).get("q") ?? "";
input.addEventListener("input", search);
search();
