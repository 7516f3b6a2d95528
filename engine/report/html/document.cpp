// One file with nothing to fetch, and a content policy that lets only its own script run.
#include <array>

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "engine/report/html/parts.hpp"

namespace holdfast::writers::html {
namespace {

constexpr std::string_view style_sheet = R"css(
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --card: #fff; --inset: #f6f7f9; --line: #dde1e6; --ink: #1b2027; --muted: #59636f;
  --good: #17753a; --bad: #c4242b; --doubt: #8a5c00; --unsound: #7d3cc4; --data: #1f62c9;
  --good-wash: #17753a1a; --bad-wash: #c4242b14; --pass: #9ccfae;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1216; --card: #181c22; --inset: #12161b; --line: #2e353e; --ink: #e5e9ee; --muted: #9ba5b1;
    --good: #56cc7c; --bad: #ff7f7a; --doubt: #e5b444; --unsound: #c79bff; --data: #6db0ff;
    --good-wash: #56cc7c22; --bad-wash: #ff7f7a1e; --pass: #35704a;
  }
}
.held { --tone: var(--good) }
.broken, .error { --tone: var(--bad) }
.inconclusive, .warning { --tone: var(--doubt) }
.untrusted { --tone: var(--unsound) }
.skipped, .note { --tone: var(--muted) }

* { box-sizing: border-box; min-width: 0 }
body {
  max-width: 68rem; margin: 0 auto; padding: 1.75rem 1.25rem 3rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: anywhere;
}
h1, h2, p, figure, dd { margin: 0 }
h3 { margin: 1.25rem 0 0; font-size: 1rem }
code, pre { font: 13px/1.5 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace }
summary { cursor: pointer }
.muted { color: var(--muted); font-size: 13px }
.card { margin-top: 1rem; background: var(--card); border: 1px solid var(--line); border-radius: 10px }
.badge { display: inline-flex; flex: none; align-items: center; gap: .45em; color: var(--tone); font-weight: 600 }
.badge i {
  flex: none; width: 1.6em; border-radius: 50%; background: var(--tone); color: var(--card);
  font-size: .75em; font-style: normal; font-weight: 700; line-height: 1.6; text-align: center;
}
h1 { font-size: 1.9rem }
h1 .badge { gap: .35em }
header .seen { font-size: 1.1rem }

nav { display: grid; grid-template-columns: auto fit-content(30%) 1fr; overflow: hidden }
nav a {
  display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; gap: 0 1.25rem; align-items: start;
  padding: .5rem 1.1rem; color: inherit; text-decoration: none;
}
nav a + a { border-top: 1px solid var(--line) }
nav a:hover { background: var(--inset) }

.check { padding: .8rem 1.1rem }
.check > summary { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 .6rem }
.check > summary::before { content: "▸"; color: var(--muted) }
.check[open] > summary::before { content: "▾" }
.check > summary .badge { margin-left: auto }
.check h2 { font-size: 1.15rem }
.check details { margin-top: .5rem }
.check details summary { color: var(--muted); font-size: 14px }
.next { margin-top: .6rem; font-size: 14px }
.next b { margin-right: .3em; color: var(--data) }
.next code { padding: .1em .35em; background: var(--inset); border: 1px solid var(--line); border-radius: 4px }
.ran { margin-top: .8rem; padding-top: .6rem; border-top: 1px solid var(--line) }
.ran code { font-size: 12px }

.finding { margin-top: .9rem; padding-left: .8rem; border-left: 3px solid var(--tone) }
.finding > p:first-child b { margin-right: .3em; color: var(--tone); text-transform: capitalize }
pre {
  max-height: 30rem; margin: .5rem 0 0; padding: .5rem .75rem; overflow: auto;
  background: var(--inset); border: 1px solid var(--line); border-radius: 6px;
}
.diff { padding: .4rem 0; white-space: pre-wrap }
.diff > * { display: block; padding: 0 .75rem; text-decoration: none }
.diff ins { background: var(--good-wash); color: var(--good) }
.diff del { background: var(--bad-wash); color: var(--bad) }

dl { display: grid; grid-template-columns: fit-content(35%) 1fr; gap: .1rem 1rem; margin: .9rem 0 0; font-size: 13px }
dt { color: var(--muted) }
.scroll { margin-top: .5rem; overflow-x: auto }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: .25rem 1.25rem .25rem 0; border-bottom: 1px solid var(--line); text-align: left }
th { color: var(--muted); font-size: 13px; font-weight: 600 }
.changes { width: 100% }
.changes td { white-space: nowrap }
.changes td:first-child { white-space: normal; overflow-wrap: anywhere; min-width: 12rem }
.changes :is(th, td):is(:nth-child(2), :nth-child(3)) { text-align: right }

.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 23rem), 1fr)); gap: .75rem; margin-top: 1rem }
figure { padding: .65rem .8rem .4rem; border: 1px solid var(--line); border-radius: 8px }
figcaption { display: flex; align-items: baseline; justify-content: space-between; gap: .75rem; font-size: 13px }
figcaption code { font-weight: 700 }
.lead { color: var(--muted); font-size: 13px }
.lead > * { margin-right: .6rem; color: var(--ink); font-size: 1.25rem }
.plot { margin-top: .6rem; padding-left: 3rem }
.plot svg { display: block; overflow: visible }
.plot text { fill: var(--muted); font-size: 11px; font-variant-numeric: tabular-nums }
.plot .end { text-anchor: end }
.plot .middle { text-anchor: middle }
.plot .grid { stroke: var(--line) }
.plot .axis { stroke: var(--muted) }
.plot .zone { fill: var(--bad-wash); pointer-events: none }
.plot line.limit { stroke: var(--bad); stroke-width: 1.5; stroke-dasharray: 5 3 }
.plot text.limit { fill: var(--bad); font-weight: 600; stroke: var(--card); stroke-width: 3; paint-order: stroke }
.plot .median { stroke: var(--data); opacity: .6 }
.plot .head { fill: var(--data) }
.plot .base { fill: var(--card); stroke: var(--muted); stroke-width: 1.2 }
.plot .interval { stroke: var(--data); stroke-width: 4; stroke-linecap: round }
.plot .interval.open { stroke-width: 2; stroke-dasharray: 1 6 }
.plot .estimate { fill: var(--data); stroke: var(--card); stroke-width: 2 }

.legend { display: flex; flex-wrap: wrap; gap: .1rem 1rem; margin-top: 1rem }
.legend span { display: inline-flex; align-items: center; gap: .3rem }
.tests { margin: .4rem 0 0; padding: 0; list-style: none }
.tests li {
  display: grid; grid-template-columns: 2fr 3fr; align-items: center; gap: .2rem 1rem;
  padding: .3rem 0; border-top: 1px solid var(--line);
}
.tests b { color: var(--tone) }
.runs { max-width: 100% }
.runs .p { fill: var(--pass) }
.runs .f { fill: var(--bad) }
.runs .r { fill: var(--doubt) }
.runs .s { fill: var(--muted) }
.runs .cross { stroke: var(--card); stroke-width: 1.5 }

@media (max-width: 40rem) {
  body { padding: 1rem .6rem 2rem }
  header { padding: 0 .3rem }
  .check, nav a { padding-left: .75rem; padding-right: .75rem }
  nav { grid-template-columns: 1fr }
  nav a { display: flex; flex-wrap: wrap; gap: 0 .75rem }
  nav a > :last-child { width: 100%; font-size: 14px }
  .tests li { grid-template-columns: 1fr }
  .changes, .changes tbody { display: block }
  .changes tr { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 .5rem; padding: .35rem 0; border-top: 1px solid var(--line) }
  .changes tr:first-child, .changes td:empty, .changes td:last-child { display: none }
  .changes td { padding: 0; border: 0 }
  .changes td:first-child { width: 100% }
  .changes .from::after { content: " →" }
  .changes td:nth-child(5) { min-width: 55% }
  .changes td:nth-child(6) { margin-left: auto }
}
)css";

std::string policy_for(std::string_view script) {
  if (script.empty()) return "";
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  std::array<unsigned char, 45> letters{};
  SHA256(reinterpret_cast<const unsigned char*>(script.data()), script.size(), digest.data());
  const int length = EVP_EncodeBlock(letters.data(), digest.data(), SHA256_DIGEST_LENGTH);
  return fmt::format("; script-src 'sha256-{}'", std::string(letters.begin(), letters.begin() + length));
}

}  // namespace

std::string document(const Page& page) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:{}">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}{}</style>
</head>
<body{}>
{}{}</body>
</html>
)",
                     policy_for(page.script), text(page.title), style_sheet, page.style, page.body_attributes,
                     page.body, tag("script", "", page.script));
}

}  // namespace holdfast::writers::html
