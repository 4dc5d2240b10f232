import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["web/*.js", "testdata/*.js"], languageOptions: { globals: { ...globals.browser, Go: "readonly" } } },
];
