// Users' text and models' replies reach the page through textContent only.
const byId = (id) => document.getElementById(id);
const { messages, sentences } = JSON.parse(byId("data").textContent);
const PAGE = 25;
let shown = PAGE;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

const differsAt = (sentence, at) => new Set(sentence.answers.map((answer) => answer.predicted[at])).size > 1;
const chosen = (sentence) => sentence.answers.filter((answer) => ["", answer.system].includes(byId("system").value));
const filters = {
  all: () => true,
  wrong: (sentence) => chosen(sentence).some((answer) => answer.wrong),
  disagree: (sentence) => sentence.words.some((_, at) => differsAt(sentence, at)),
  trouble: (sentence) => chosen(sentence).some((answer) => !answer.aligned || answer.status !== "answered"),
};

function matches(sentence) {
  const parts = [sentence.words, sentence.gold ?? [], ...chosen(sentence).map((answer) => answer.predicted)];
  return (
    ["", sentence.dataset].includes(byId("dataset").value) &&
    chosen(sentence).length > 0 &&
    filters[byId("show").value](sentence) &&
    parts.some((items) => items.join(" ").toLowerCase().includes(byId("search").value.toLowerCase()))
  );
}

function draw(sentence) {
  const box = add(byId("sentences"), "div", "", "sentence");
  const table = add(box, "table");
  const line = (title, items, isWrong = () => false) => {
    const row = add(table, "tr");
    add(row, "th", title);
    items.forEach((item, at) => add(row, "td", item || "·", isWrong(item, at) ? "wrong" : ""));
  };
  line(`${sentence.dataset} #${sentence.index + 1}`, sentence.words);
  if (sentence.gold) line("gold", sentence.gold);
  for (const answer of chosen(sentence)) {
    const status = answer.status === "answered" ? "" : ` (${answer.status.replace("_", " ")})`;
    line(answer.system + status, answer.predicted, (tag, at) =>
      sentence.gold ? answer.wrong && tag !== sentence.gold[at] : differsAt(sentence, at),
    );
    if (answer.error) add(box, "div", `${answer.system}: ${answer.error}`, "note");
    if (answer.prompt.length) {
      const details = add(box, "details");
      add(details, "summary", `Prompt and reply: ${answer.system}`, "note");
      for (const number of answer.prompt) add(details, "pre", messages[number].join(": "));
      add(details, "pre", `reply: ${answer.reply}`);
    }
  }
}

function refresh(count) {
  shown = count;
  const found = sentences.filter(matches);
  byId("sentences").replaceChildren();
  found.slice(0, shown).forEach(draw);
  byId("count").textContent = `${found.length} of ${sentences.length} sentences`;
  byId("more").hidden = found.length <= shown;
}

for (const id of ["dataset", "system", "show", "search"]) byId(id).addEventListener("input", () => refresh(PAGE));
byId("more").addEventListener("click", () => refresh(shown + 4 * PAGE));
refresh(PAGE);
