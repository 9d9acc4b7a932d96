// What each extension costs: in time, in the size of a request, and in what it leaves running.
const times = require("./times.cjs");
const sizes = require("./sizes.cjs");
const leftovers = require("./leftovers.cjs");

module.exports = { ...times, ...sizes, ...leftovers };
