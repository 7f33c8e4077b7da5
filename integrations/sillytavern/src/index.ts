import { refreshButtons, watchButtons } from "./buttons.js";
import { watchIncoming } from "./incoming.js";
import { load } from "./library.js";
import { addPanel } from "./panel.js";

const panel = addPanel();
// Until the library has loaded these find nothing to split, but replies can still be put back.
watchIncoming();
watchButtons();

load().then(
  () => {
    panel.showReady();
    refreshButtons();
  },
  (cause: unknown) => panel.showFailure(cause),
);
