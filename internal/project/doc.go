// Package project has only tests: those of the project as a whole, such as its
// import rules, its docs and the promises that span several packages.
package project
