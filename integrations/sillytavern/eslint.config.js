export { default } from "../../bindings/js/eslint.config.js";
