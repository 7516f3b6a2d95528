module.exports = [
  require('@eslint/js').configs.recommended,
  { languageOptions: { globals: { process: 'readonly' } } },
  { files: ['**/*.js'], languageOptions: { sourceType: 'script', globals: { document: 'readonly' } } },
];
