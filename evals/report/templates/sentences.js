// Users' text and models' replies reach the page as text nodes only.
const { datasets, texts, sentences } = JSON.parse(byId("data").textContent);
const FIRST_PAGE = 25;
const NEXT_PAGE = 100;
const datasetNamed = new Map(datasets.map((dataset) => [dataset.name, dataset]));
const typeOf = (tag) => tag.replace(/^[BI]-/, "");
const knownTags = new Set();
for (const sentence of sentences) {
  for (const tag of sentence.gold ?? sentence.answers[0].predicted) knownTags.add(tag).add(typeOf(tag));
}
let found = [];

// Choosing sentences

const disagree = (answers, at) => answers.some((answer) => answer.predicted[at] !== answers[0].predicted[at]);
const FILTERS = {
  all: () => true,
  wrong: (answers) => answers.some((answer) => answer.right === false),
  disagree: (answers) => answers[0].predicted.some((_, at) => disagree(answers, at)),
  "a-right": ([a, b]) => a.right === true && b.right === false,
  "b-right": ([a, b]) => a.right === false && b.right === true,
  trouble: (answers) => answers.some((answer) => !answer.aligned || answer.status !== "answered"),
};

const fold = (text) => text.toLowerCase().replace(/[’‘]/g, "'").replace(/[“”]/g, '"');

// Whether a run of whole words spells the term: "don't" is the words "do" and "n't".
const foldedWords = new WeakMap();
function hasWords(words, term) {
  if (!foldedWords.has(words)) foldedWords.set(words, words.map(fold));
  const folded = foldedWords.get(words);
  return folded.some((word, first) => {
    let run = word;
    for (let next = first + 1; next < folded.length && run !== term && term.startsWith(run); next++) run += folded[next];
    return run === term;
  });
}

// The tags of one answer, as a set to search: each as it is written and in lower case.
const searchSets = new WeakMap();
function searchSet(items) {
  if (!searchSets.has(items)) {
    const variants = [...new Set(items)].flatMap((tag) => [tag, typeOf(tag)]);
    searchSets.set(items, new Set([...variants, ...variants.map((each) => each.toLowerCase())]));
  }
  return searchSets.get(items);
}

function hasTerm(sentence, answers, term) {
  const hasTag = (tags) => tags && searchSet(tags).has(term);
  return hasWords(sentence.words, term) || hasTag(sentence.gold) || answers.some((answer) => hasTag(answer.predicted));
}

function refresh() {
  const dataset = byId("dataset").value;
  const show = byId("show").value;
  const systems = [byId("system").value, byId("other").value].filter(Boolean);
  const typed = byId("search").value.split(/\s+/).filter(Boolean);
  // A term that is written exactly as a tag is, such as PER, does not match the word "per".
  const terms = typed.map((term) => (knownTags.has(term) ? term : fold(term)));
  const lacksPair = show.endsWith("-right") && systems.length < 2;

  found = [];
  for (const sentence of lacksPair ? [] : sentences) {
    if (dataset && sentence.dataset !== dataset) continue;
    const chosen = systems.map((name) => sentence.answers.find((answer) => answer.system === name));
    if (chosen.includes(undefined)) continue;
    const answers = systems.length ? chosen : sentence.answers;
    // One system alone is compared with all the others.
    const compared = show === "disagree" && answers.length === 1 ? sentence.answers : answers;
    if (FILTERS[show](compared) && terms.every((term) => hasTerm(sentence, answers, term))) {
      found.push({ sentence, answers: compared });
    }
  }
  byId("count").textContent = lacksPair ? "Choose systems A and B." : `${found.length} of ${sentences.length} sentences`;
  byId("sentences").replaceChildren();
  showMore(FIRST_PAGE);
}

function showMore(count) {
  const shown = byId("sentences").childElementCount;
  for (const { sentence, answers } of found.slice(shown, shown + count)) drawSentence(sentence, answers);
  byId("more").hidden = shown + count >= found.length;
}

// Marking words. A mark covers the words from `start` up to `end`.

function marksOf(tags, marksSpans) {
  const marks = [];
  tags.forEach((tag, at) => {
    const last = marks.at(-1);
    if (!marksSpans) marks.push({ start: at, end: at + 1, label: tag || "no tag" });
    else if (last?.end === at && tag === `I-${last.label}`) last.end += 1;
    else if (tag && tag !== "O") marks.push({ start: at, end: at + 1, label: tag.replace(/^B-/, "") });
  });
  return marks;
}

// Every entity that the system gave or missed; of parts of speech, only the wrong ones.
function marksAgainstGold(given, gold, dataset) {
  const overlaps = (mark, others) => others.some((other) => other.start < mark.end && mark.start < other.end);
  const isScored = (mark) => !dataset.marksSpans || dataset.scored.includes(mark.label);
  // An entity that was given a type outside the task has been missed.
  const marks = given.filter((mark) => isScored(mark) || !overlaps(mark, gold));
  const judged = [];
  for (const mark of marks) {
    const twin = gold.find((other) => other.start === mark.start && other.end === mark.end);
    if (twin?.label === mark.label) {
      if (dataset.marksSpans) judged.push(mark);
    } else if (!isScored(mark)) {
      judged.push({ ...mark, label: `${mark.label}, not scored` });
    } else {
      judged.push({ ...mark, style: "wrong", label: `✗ ${mark.label}${twin ? `, should be ${twin.label}` : ""}` });
    }
  }
  for (const mark of gold) {
    if (overlaps(mark, marks)) continue;
    const instead = given.find((other) => overlaps(other, [mark]));
    judged.push({ ...mark, style: "wrong", label: `✗ missed ${mark.label}${instead ? `, gave ${instead.label}` : ""}` });
  }
  return judged.sort((one, other) => one.start - other.start);
}

// Drawing

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function drawWords(parent, words, marks) {
  const line = add(parent, "div");
  line.dir = "auto";
  let position = 0;
  for (const mark of marks) {
    line.append(` ${words.slice(position, mark.start).join(" ")} `);
    const box = add(line, "span", `${words.slice(mark.start, mark.end).join(" ")} `, `tag ${mark.style ?? ""}`);
    add(box, "small", mark.label);
    position = mark.end;
  }
  line.append(` ${words.slice(position).join(" ")}`);
}

function addLine(card, title, style = "") {
  const line = add(card, "div", "", "line");
  add(line, "div", title, `who ${style}`);
  return add(line, "div");
}

function drawExchange(parent, answer) {
  add(parent, "div", "Reply", "note");
  add(parent, "pre", texts[answer.reply] || "(empty)", "reply");
  const details = add(parent, "details", "", "prompt");
  add(details, "summary", "Prompt", "note");
  const drawPrompt = () => answer.prompt.forEach(([role, text]) => add(details, "pre", `${role}: ${texts[text]}`));
  details.addEventListener("toggle", drawPrompt, { once: true });
}

function drawSentence(sentence, answers) {
  const dataset = datasetNamed.get(sentence.dataset);
  const card = add(byId("sentences"), "div", "", "sentence");
  add(card, "div", `${sentence.dataset}, sentence ${sentence.index + 1}`, "note");
  const gold = sentence.gold && marksOf(sentence.gold, dataset.marksSpans);
  if (gold) drawWords(addLine(card, "The right answer"), sentence.words, gold);

  for (const answer of answers) {
    const [sign, style] = { true: ["✓ ", "right"], false: ["✗ ", "wrong"], null: ["", ""] }[answer.right];
    const status = answer.status === "answered" ? "" : ` (${answer.status.replace("_", " ")})`;
    const body = addLine(card, sign + answer.system + status, style);
    const marks = marksOf(answer.predicted, dataset.marksSpans);
    if (!answer.predicted.some(Boolean)) {
      add(body, "div", "It gave no tags.", "note");
    } else if (!gold) {
      const disputed = ({ start, end }) => sentence.words.slice(start, end).some((_, at) => disagree(answers, start + at));
      drawWords(body, sentence.words, marks.map((mark) => ({ ...mark, style: disputed(mark) ? "differs" : "" })));
    } else if (!answer.right) {
      drawWords(body, sentence.words, marksAgainstGold(marks, gold, dataset));
    } else {
      add(body, "div", "No mistake.", "note");
    }
    for (const [text, label] of answer.misplaced ?? []) {
      add(body, "div", `✗ “${text}” as ${label} cuts a word, leaves the sentence or overlaps another span.`, "why");
    }
    if (answer.error) add(body, "div", answer.error, "why");
    if (answer.prompt) drawExchange(body, answer);
  }
}

byId("more").addEventListener("click", () => {
  const shown = byId("sentences").childElementCount;
  showMore(NEXT_PAGE);
  // The button may be gone now, and the reader goes on from the first new sentence.
  Object.assign(byId("sentences").children[shown], { tabIndex: -1 }).focus();
});
watchFilters(refresh);
