import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, messenger: "readonly" } },
    rules: {
      curly: "error",
      eqeqeq: "error",
      "no-eval": "error",
      "prefer-const": "error",
      // Text from mail must never be parsed as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
