"""The look of the feedback as HTML. In a notebook it must restyle nothing around it."""

FEEDBACK = """
.feedback { --ink: #1f2328; --paper: #fff; --quiet: #59636e; --rule: #d1d9e0; --code: #f3f5f7;
  --good: #14692e; --bad: #b42318; --warn: #7d4e00; --hint: #fff6d9; --link: #0a58b0;
  font: 16px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 50rem; padding: 1rem; overflow-wrap: anywhere }
@media screen and (prefers-color-scheme: dark) {
  .feedback { --ink: #e6edf3; --paper: #14181d; --quiet: #a3adb8; --rule: #3d444d; --code: #222830;
    --good: #56d364; --bad: #ff8f87; --warn: #e3b341; --hint: #352d14; --link: #79b8ff }
}
.feedback h1 { font-size: 1.25em; margin: 0 }
.feedback h2 { font-size: 1.15em; margin: 0 0 .4em }
.feedback h3 { font-size: 1em; font-weight: 400; margin: 0 }
.feedback p { margin: .5em 0 }
.feedback a { color: var(--link) }
.feedback :focus-visible { outline: 3px solid var(--link); outline-offset: 2px }
.feedback .score p:first-child { font-size: 1.5em; margin: .2em 0 }
.feedback table { border-collapse: collapse; margin: .6em 0 }
.feedback td, .feedback th { padding: .3em .8em .3em 0; text-align: left; font-weight: 400;
  vertical-align: top; overflow-wrap: break-word }
.feedback th { overflow-wrap: anywhere; min-width: 10.5em }
.feedback td.points { text-align: right; white-space: nowrap }
.feedback td:last-child { padding-right: 0 }
.feedback section { border-top: 1px solid var(--rule); margin-top: 1em; padding-top: .8em }
.feedback .check { border-left: 3px solid var(--good); padding-left: .7em; margin: .5em 0 }
.feedback .check.failed { border-color: var(--bad) }
.feedback .check.lead { border: 2px solid var(--bad); border-radius: 8px; padding: .8em }
.feedback .lead h3 { font-size: 1.1em }
.feedback summary { cursor: pointer; padding: .25em 0; color: var(--quiet) }
.feedback pre, .feedback code { font: .85em/1.4 ui-monospace, Consolas, monospace;
  color: var(--ink); background: var(--code); border-radius: 4px }
.feedback code { padding: .1em .3em; white-space: pre-wrap }
.feedback pre { padding: .6em .8em; margin: 0; white-space: pre; overflow-x: auto }
.feedback img { max-width: 100%; height: auto; border-radius: 4px }
.feedback .good { color: var(--good) } .feedback .bad { color: var(--bad) }
.feedback .quiet { color: var(--quiet) } .feedback td.hint { color: var(--warn) }
.feedback p.hint { background: var(--hint); padding: .5em .7em; border-radius: 4px }
@media (max-width: 30rem) { .feedback table { font-size: .85em } }
@media print {
  .feedback details::details-content { content-visibility: visible }
  .feedback pre { white-space: pre-wrap }
  .feedback pre, .feedback img { break-inside: avoid }
  .feedback h2, .feedback h3, .feedback summary { break-after: avoid }
  .feedback a { color: inherit; text-decoration: none }
}
"""

PAGE = """
:root { color-scheme: light dark } body.feedback { margin: 1rem auto }
@media print { :root { color-scheme: light } }
"""
