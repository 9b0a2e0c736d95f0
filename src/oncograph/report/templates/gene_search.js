const rows = JSON.parse(document.getElementById("gene-rows").textContent);
const search = document.getElementById("gene-search");
search.addEventListener("input", () => {
  const words = search.value.toUpperCase().split(/[\s,;]+/).filter(Boolean);
  const found = rows.filter(([gene]) => !words.length || words.some((w) => gene.toUpperCase().includes(w)));
  const body = document.querySelector("#genes tbody");
  body.replaceChildren();
  for (const cells of found.slice(0, words.length ? 100 : 15)) {
    const row = body.insertRow();
    for (const text of cells) row.insertCell().textContent = text;
  }
  document.getElementById("gene-count").textContent = words.length ? `${found.length} found` : "";
});
