const questions = [...document.querySelectorAll(".question")];
const FILTERS = {
  all: () => true,
  "tools-wrong": (alone, tools) => !tools,
  "alone-wrong": (alone, tools) => !alone,
  "tools-only": (alone, tools) => tools && !alone,
  "alone-only": (alone, tools) => alone && !tools,
};

watchFilters(() => {
  for (const question of questions) {
    const { kind, alone, tools } = question.dataset;
    const kindFits = ["", kind].includes(byId("kind").value);
    question.hidden = !(kindFits && FILTERS[byId("show").value](alone === "true", tools === "true"));
  }
  const shown = questions.filter((question) => !question.hidden);
  byId("count").textContent = `${shown.length} of ${questions.length} questions`;
});
