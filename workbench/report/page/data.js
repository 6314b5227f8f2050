/* The data that `situ report` put in the page. */
/* global unpackReport */
/* exported REPORT, RUNS, STUDY, pooled, isJudged */

/** @type {PackedReport} */
const REPORT = unpackReport(JSON.parse(document.getElementById("data").textContent));
const {study: STUDY, runs: RUNS, pooled, isJudged} = REPORT;
