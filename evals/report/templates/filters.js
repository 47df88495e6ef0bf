const byId = (id) => document.getElementById(id);

// Keeps the controls in #filters and the page's address in step, and calls `refresh` when either changes.
function watchFilters(refresh) {
  const controls = [...byId("filters").querySelectorAll("select, input")];
  byId("browser").tabIndex = -1;
  const usualValue = (control) => control.options?.[0].value ?? "";

  function readAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    for (const control of controls) {
      control.value = wanted.get(control.id) ?? usualValue(control);
      if (control.selectedIndex === -1) control.selectedIndex = 0;
    }
    refresh();
    if (location.hash) {
      byId("browser").scrollIntoView();
      byId("browser").focus({ preventScroll: true });
    }
  }

  function writeAddress() {
    // A shorter list must not pull the page, and the control in use, out from under the reader.
    document.body.style.minHeight = `${scrollY + innerHeight}px`;
    refresh();
    const changed = controls.filter((control) => control.value !== usualValue(control));
    history.replaceState(null, "", `#${new URLSearchParams(changed.map((control) => [control.id, control.value]))}`);
  }

  for (const control of controls) control.addEventListener("input", writeAddress);
  addEventListener("hashchange", readAddress);
  // A link to the address that the page already has changes no hash.
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.addEventListener("click", () => link.hash === location.hash && readAddress());
  }
  readAddress();
}
