package prose

import (
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

// phrase matches any of the alternatives in a clause's words. In them ~ stands
// for the rest of a word, _ for up to eight words and _3 for up to three, and
// parentheses only group.
func phrase(alternatives ...string) lazy.Pattern {
	return lazy.New(shorthand.Replace(strings.Join(alternatives, "|")))
}

var shorthand = strings.NewReplacer(" _ _ ", ` (?:\S+ ){0,16}?`, " _ ", ` (?:\S+ ){0,8}?`, " _3 ", ` (?:\S+ ){0,3}?`, "~", `\S*`, "(", "(?:", `\(`, `\(`)

// The classes of words.
const (
	// self names the change under discussion.
	self = `(this|it|these|us|(the|this|our) (\S+ ){0,2}(pr|upgrade|update|bump|change|migration|move|merge))`
	// advance is what cannot be done with the change yet.
	advance = `(merg(e|ed|ing|eable)|land~|(go|going) (in|ahead|forward|through|further|up|to)|proceed|continue|progress|finish|` +
		`happen|take|taken|accept~|adopt~|upgrad~|updat(e|ed|ing)|bump~|mov(e|ed|ing)|migrat(e|ed|ing)|switch~|do (this|it|anything|much)|done)`
	// resume is what will be done with it afterwards.
	resume = `((will|can|should|let us|to|only|please) (\S+ ){0,2}?(merged?|land|go in|go ahead|proceed|retry|reopen~|rebased?|unblocked|mergeable|ready|` +
		`possible|pass|green|come back|get back|try again|undraft|(take|do|get|finish|upgrade|update|bump|pick) ` + self + `|upgrade to \S+)|able to (merge|upgrade|update|bump|move)|(this|it) (will|should) (only )?(work|build|compile)` +
		`|good to (go|merge)|ready to merge|revisit~|only (safe|possible))`
	// arrive is what the other project has yet to do.
	arrive = `(releas~|publish~|ship~|land~|merg~|fix~|resolv~|solved|clos(ed|es)|done|out|in|available|addressed|support~|updat~|upgrad~|tag~|cuts?|` +
		`complete~|sorted|ready|ported|catch~ up)`
	// delivery is what it has yet to produce.
	delivery = `(releases?|version|fix(es)?|update|updating|support|changes?|patch|pr)`
	unable   = `(can not|unable to|not able to|impossible to|not possible to|no way to)`
	// pause is the end of a clause, or of a part of one.
	pause = `($|[,:\(] )`
)

// How a wait is stated.
var (
	// waitState counts if the change, or its people, are its subject: "this is blocked by".
	waitState = phrase(
		` (blocked|gated|stalled|held (up|back)|on hold|on ice|parked|postponed|deferred|paused|awaiting|awaits|contingent|/hold) `,
		` (stuck|held|blocking) (on|behind|until|by|because|due|waiting|with|at) `,
		` wait(ing)? _3 (for|on|until|upstream) `, ` wait(ing)? (here |a bit |a while |longer )*`+pause, ` waits (for|on) _3 (§|upstream|release) `,
		` (hold|holding) (off|back|until|for|on (for|until|with)|`+self+`) `, ` (sit|sits|sitting) (tight|for|until|on `+self+`) `,
		` (park|parking|postpone|postponing|defer|deferring|delay|delaying|pause|pausing|shelve|shelving|blocking) (`+self+`|until) `,
		` (put|putting|keep|keeping|leave|leaving|mark|marking) (`+self+` )?(\S+ )?(on hold|as blocked|(open|draft|unmerged) until) `,
		` (stay|staying|stays|remain|remains|stick|sticking) (on|at|with|open|in draft|a draft) _ until `, ` (stay|staying|remain|stick|sticking) (on|at|with) \S+ (for now )?(because of|due to) § `,
		` (keep|keeping) _3 (old|current|previous|v?\d\S*) _3 until `,
		` (close|closing|skip|skipping|ignore|ignoring|not)( this| it| one| for now)* until `,
		` pending (on |upstream |: )?§ `, ` pending _3 (`+delivery+`|merge|resolution) `,
		` (depends|depend|dependent|depending|hinges) (on|upon) (: )?($|§ )`, ` (depends|dependent|hinges) (on|upon) _3 (`+delivery+`|upstream|unreleased) `,
		` (needs?|requires?|has a (\S+ )?dependency on) (: )?§ `, ` (needs?|requires?) _3 (`+delivery+` (of|from|in|with|that|for|upstream|containing|including|§)|(upstream|new|compatible) (release|fix)) `,
		` (needs?|requires?) _ to (be |get )?`+arrive+` `,
	)
	// waitUntil names both sides itself: "we cannot take this until".
	waitUntil = phrase(
		` (`+unable+`|not|no point|no sense) _3 (`+advance+`|rebasing|retrying) _ (until|before|unless) `,
		` `+unable+` _3 `+advance+` _ (yet|without|because|due to|while|as long as|for now|right now|at the moment) `,
		` (not (\S+ )?(possible|ready|feasible|viable|an option)|impossible|no-go) _ (until|as long as) `, ` (nothing|not much|little) _3 (do|done|happen|move) _ (until|before §) `,
		`^ (: )?until § _3 `+arrive+` (a release )?$`, ` not (mergeable|ready|possible) _3 (because of|due to|without) § `,
		` (ci|builds?|tests?|this|it) (will|is going to|are going to) (not (work|pass|build|compile)|fail|keep failing|stay red|be red) _ until `,
		` until _ (`+unable+` _3 `+advance+`|(we|this|it) _3 (stay|stays|remain|remains|stuck)) `,
		` (draft|off the table|out of reach|hands are tied|back burner|nothing to do) _3 (until|pending|while we wait) `,
		` (merge|land|take|revisit|reopen|upgrade|update|bump|retry|rebase) (`+self+` )?(only |again )?(once|after|when) _ `+arrive+` `,
		` (like|want|prefer|rather) _3 § _3 `+arrive+` first `,
		` ((has to|have to|needs? to|must|should) (\S+ ){0,2}?(`+arrive+`|come|happen|mov~|bump~|get|migrat~|port|adopt|allow|accept|(drop|lift|relax|widen|raise|add) (its|their|support))|(needs?|requires?) (§|(that|it) (fixed|released|merged|resolved)|(\S+ ){0,3}?`+delivery+`)) _ _ `+
			`(first (`+pause+`|§ |and |for |otherwise )|beforehand |before ((`+self+`|we|i) _3 (`+advance+`|possible|ready|works?)|merging|upgrading|updating|bumping|landing) )`,
		` before ((`+self+`|we) (can )?(be )?`+advance+`|merging|upgrading) _ (has to|have to|needs?|must) `,
		` first (, )?(\S+ ){0,2}?(needs?|have to|has to|must) (§ |(\S+ ){0,2}?`+arrive+` )`,
		` `+resume+` _3 (once|after|when) § `, ` `+resume+` _ (once|after|when) _ `+arrive+` `, ` (once|after|when) _ `+arrive+` _ `+resume+` `,
		` after (which|that) (, )?(we|this) `+resume+` `,
		` (blocks|blocking|holds up|holding up|holding back) `+self+` `, ` what _3 (stops|stopping) `+self+` `, ` (holds|holding) `+self+` (up|back) `,
		` (prevents|preventing|keeps|keeping) `+self+` (from `+advance+`|on) `,
		` (the|only|main|last|remaining|current|a|one|another|upstream) (blockers?|hold-?up|prerequisite|showstopper|blocking (issue|pr|bug|change)) `,
		`^ (blockers?|prerequisites?|blocking( issues?)?) (: |$|is |are )`, ` § is (still )?(blocking|(required|needed) (first|for `+self+`)|in the way) `,
		` (all that (remains|is left|is missing)|(only|last) (thing|piece|step|bit|part) (\S+ ){0,2}?(missing|left|remaining|needed)|(remaining|missing) piece) _3 is `,
		` § _3 (that|which) we need (first|before (we|this) (can )?(be )?`+advance+`) `,
		` next step is for _3 to `+arrive+` `, ` (we are|this is) (still |only |just )?missing _3 `+delivery+` `,
	)
	// obstacle leaves the wait implied, so the text must also show that it is temporary.
	obstacle = phrase(
		` (not|no|yet to|only) _3 (\S+ )?(support~|compatible|exist|available|released?|publish~|ship~|ready|wheels?|caught up|updated|ported|allows?|accepts?|works? with) `,
		` (unreleased|incompatible|lacks|no-go|too early|not possible|lags? behind|lagging) `, ` still (pins|caps|requires|depends on|stuck|on v?\d\S*) `,
		` (we|i|this|it) `+unable+` _3 `+advance+` `,
	)
	temporary = phrase(` (yet|still|for now|right now|at the moment|currently|too early|in progress|working on|track~|unreleased) `,
		` `+unable+` _3 `+advance+` _ _ (incompatible|only (supports|allows|accepts)|not (support|compatible)|caps|pins) `)
)

// What takes a wait back, or makes it something else.
var (
	// ahead says that the change can go on all the same.
	ahead = phrase(
		` (anyway|anyways|regardless|nevertheless|nonetheless|work-?arounds?|work(ed|ing|s)? around|never mind|nevermind|nvm|scratch that|ignore that) `,
		`^ but (\S+ ){1,2}(works|is fine|is ok|is okay|is safe|is unaffected)( fine)? $`, `^ but we do not (use|ship|need|run|support|target|care|rely) `,
		` this (pr|one|change|bump) (only (touches|changes|affects|updates|bumps)|is (only |just )?(for |to )?v?\d\S* $)`,
		`^ so we (want|need|should take|should merge) this( (asap|now|soon|in))? $`, ` § , which (was|has been|got|is) (already )?(released|published|shipped) `,
		` (not|no) _3 (affect~|matter|concern|relevant|apply|necessary|a problem|an issue|a blocker|block~|use (it|that|this)) `,
		`(^ (so |but )?|[,:] | am | are )(merging|approving|landing) (this |it )?(now |as is |for now |$)`,
		` (ready|fine|good|ok|okay|safe|mergeable) (to (go|merge) )?(now|as is|as it is) `,
		` (this|this one|this pr|which|we) (is |are |should be )?(fine|safe|ok|okay|good|works|unaffected) $`,
		` (can|will|let us) (just |still |safely )?(merge|land|go in|go ahead|be merged) (this |it )?(now |today |already |as is |as it is |without |in the meantime )`,
		`^ (so|but) (let us|we can|this can|i will) (just |still |safely )?(merge|go in|go ahead|be merged) (this |it )?$`,
		` now (\S+ )?(released|published|out|available|resolved|shipped) `, ` (released|published|out|available|resolved|shipped) now `,
		` (it|that) (has been|was|got) (released|published|resolved) (`+pause+`|in |as |with )`,
		` (i|we) (have )?(\S+ )?(patched|vendored|forked|disabled|dropped|removed|replaced|switched|overrode|overridden|added an? (override|shim|patch)) `,
		`^ so this (pr )?(raises|bumps|drops|moves|switches|adds|removes|replaces|updates|upgrades|pins|uses) `,
		` (separate|follow-?up|another|later|future) (pr|change|step) `, ` in a follow-?up `, ` (superseded|supersedes|non-blocking|optional|nice to have) `,
	)
	// approving, anywhere in a text, keeps it from implying a wait.
	approving = phrase(` (/?lgtm|looks good|/?approved?|approving|merging|overrides?|fine|instead|harmless|in favou?r of|force|pinned it|warnings?) `)
	// cleared says that the wait is over, unless it is qualified.
	cleared = phrase(
		`(^|^ (so|but)|[,:]| (this|it|we|(this|the|our) pr) (is|are)|^ pr is) (now )?(no longer (blocked|waiting|on hold)|not (blocked|waiting|on hold) _ anymore|unblocked|unblocking) `,
		` § is (no longer a blocker|not a blocker anymore) `, ` no longer (need|have) to wait `, `^ /unhold `, `^ /hold cancel `,
	)
	qualified = phrase(` (once|when|until|unless|soon|will|requires?|needs|hope~) `)

	// hypothetical marks a whole sentence as a question, a condition or an option, unless the word is part of an idiom.
	hypothetical = phrase(
		` \? `, ` (if|whether|in case|suppose|supposing|assuming|either|alternatively|wonder~|ideally|usually|normally|typically|whenever|for example|for instance) `,
		` , or `, ` or (we|just|else|i) `,
		`^ (@\S+ )*(, )?((is|are|was|were|do|does|did|should|shall|could|can|would|will|has|have) (not )?(we|i|you|this|it|that|there|they|anyone|someone|anything|something|§)|`+
			`why|what (is|are|about) (this|it|we)|how) `,
	)
	idiom = phrase(` if (i|my) _3 (understand|read|see|remember|recall|mistaken|wrong) `, ` see if `, ` either way `, ` , if (that|it|this|they) takes? `)

	// doubtBefore, before a wait, makes it past, hypothetical or someone else's claim.
	doubtBefore = phrase(
		` (was|were|had|used to|previously|originally|initially|formerly|earlier|last (time|year|month|week)) `,
		` (might|may|maybe|perhaps|possibly|could) `, ` would (be|have been) $`, ` (thought|said|says|claims?|claimed|wrote|assumed|doubt|unsure|unlikely|wrong) `,
		` (instead of|rather than|without|avoid|stop|stopped|done|tired of|makes?|lets?|causes?) $`, ` (instead of|rather than|makes) `, `^ while `,
	)
	// doubtWithin, inside a waitUntil, does the same.
	doubtWithin = phrase(` (might|may|could|had to|would have|not (need|have) to|not wait) `, ` (after|when|once) (\S+ ){1,2}(was|were|got|landed|shipped|came) `)
	negated     = phrase(` (not|no|never|nothing|neither|nor|none|hardly) `)
	// scope is what the words before a wait are cut at, since doubt and negation do not cross it.
	scope = phrase(`^.* ([,:)]|and|because|since|as|which) `)
	// subject is what may stand before a waitState: the change or its people, then auxiliaries.
	subject = phrase(`(^|^ (but|so|though|although|however|except|hence|therefore|meanwhile|;|-)|[,:\()]` +
		`| (and|then|which|this|it|that|these|we|i|us|me|you|pr|one|here|like|think|guess|believe|suggest|propose|recommend|sorry|yes|yeah|yep|ok|@\S+|/hold|v?\d\S*)` +
		`| (upgrad~|updat(e|es|ing)|bump~|migrat~|merg(e|ing)|moving|move|adopting|change|support|major)( [^\s§]+){0,4}?)` +
		`( (is|are|am|be|been|being|has|have|to|will|would|shall|should|must|do|does|need|needs|got|going|gonna|want|prefer|rather|better|best|safer|let us|please|` +
		`seems?|appears?|looks?|remains?|stays?|still|now|also|just|all|both|again|already|for now|right now|first|\S+ly|kind of|sort of|afaik|afaict|imo))* $`)

	// otherWait is a wait of something other than the change.
	otherWait = phrase(
		// Others wait for the change.
		` (blocked|waiting|waits|depends?|dependent|gated) (by|on|for) (this|us|me|you|it)( (pr|one|change|update|upgrade|bump))? ($|[,\(]|to |for |since |being )`,
		` (this|it|pr) (\S+ )?(has to|needs to|must|should) (be |get )?(merged|land|go in|come|released) (first|before) `,
		` (to|should|must|will|us|we|please|§) (merge|land|release|need|needs) this( pr| one| merged| in)? (first|before) `,
		` (this|it|pr) is _3 (blocker|prerequisite) `, ` (blocker|prerequisite) (for|of|to) (§|\S+s) (`+pause+`|is the )`,
		` (once|after|when|until) (this|we|i)( pr| one| change)? (is |gets |has |have )?(merg~|land~|in|goes|released?|ships?|do) `,
		` § (can|will|should|is not) _ (once|after|when|until|before|without) (this|we) `,
		` (they|their|users|downstream|consumers|people|others) _3 `+unable+` `,
		// What is wrong is the old version, or some feature.
		` (the|our) (old|current|previous|existing) (version|release|one) (does|is|can) not `, `^ \S+ support (is|remains) (still )?pending `,
		// A later change waits, or someone else says so.
		`^ (but )?(the|a|any) (next|following|future|later) (\S+ )?(major|minor|upgrade|update|bump|step|one) (is|will|has|needs|must|depends|requires) (\S+ ){0,2}(wait|blocked|§|on) `,
		` § (, )?for (the|a) (next|following|later) (major|upgrade|bump|step|one) `,
		`^ (but )?(dropping|removing|enabling|re-enabling|reverting|deleting|unpinning|cleaning|documenting) `, ` (says|reads|claims) : `,
		` § (makes no sense|is pointless|is not worth) `,
		// Only the tidying up waits.
		` (remov~|drop~|revert~|delet~|re-?enabl~|unpin~|undo|clean~|simplif~|get rid) _ (once|after|when|until|before) `,
		` ((§|`+arrive+`) to|can|can not|will) (remove|drop|revert|delete|re-?enable|unpin|undo|clean|simplify) `,
		// The blocker is history, or the wait is only talked about.
		` (removes?|removed|fixes|fixed|resolves|clears|cleared|lifts) _3 blockers? `,
		` (blockers?|blocking \S+) _ (was|were|gone|(is|are|been|got) (now )?(merged|fixed|resolved|released|closed|lifted)) `,
		`^ (waiting|blocked|holding off|blocking) (for|on|by|until) § (is (not|wrong|pointless|unnecessary|too)|would|makes|was|seems|does|will take|might) `,
		` (have|has) (\S+ )?been waiting (for|on) `+pause,
		` (hold|holding) off on (review|merg|comment|open)ing § `,
	)
	// localCause is a wait for something other than another project, unless onLink matches too.
	localCause = phrase(
		` (for|on|until|by|once|after|when|pending|awaiting|needs?|requires?|before|is|to) ((a|an|the|some|another|one|more|second|final|green|failing|flaky|required|code|manual|all|status) )*`+
			`(ci|checks?|tests?|builds?|pipeline|e2e|qa|lint(ing)?|reviews?|reviewers?|approvals?|sign-?off|lgtm|feedback|reply|answer|input|rebased?|conflicts?|changelog|cla|`+
			`@\S+|you|your|me|my|our|i|author|team|cors|firewall|branch protection|(\S+ )?freeze|tomorrow|\S+day|weekend|holidays?|vacation|(next )?(week|month|sprint|meeting)) `,
		` (we|you|i) (\S+ )?(need to|have to|should|must) \S+ (our|my|your|the (config~|code|docs|tests?|changelog)) `,
		` (needs?|requires?) _3 `+delivery+` (in|to|of|on) (our|my|this) `, ` (until|after|once) we _3 (release|cut|ship|branch|discuss|decide|test)~ `,
	)
	onLink = phrase(` (for|on|until|by|behind|once|after|when|pending|awaiting|needs?|requires?|review( of)?) (: )?§ `)
	// ownWork is an obstacle that the writer can remove, or one to staying put.
	ownWork = phrase(` (i|we|you|this pr) (have |has |do |does |did |am |are |is )not `, ` (no longer|anymore) `)
)

// What part a link plays.
var (
	// otherRole, before a link, gives it some other part than that of the blocker.
	otherRole = phrase(` (fixes|closes|resolves|replaces|supersedes|reverts|duplicates?|dupe?|unblocks|related|unrelated|similar|similarly|unlike|same as|see also|btw|by the way|`+
		`thanks|thank|example|introduced|follow-?up|changelog|release notes|migration guide|not (on|by|for)|rather than|instead of|(did|as|like) in) ([^\s§]+ ){0,4}?$`, `, like $`)
	// over and merged say how far a link has come.
	over = phrase(` (is|are|was|were|been|got|already) (\S+ )?(released|published|out|shipped|resolved|done|sorted|unrelated|irrelevant) `,
		` (shipped|came out) `, ` § [\(:] (released|done|resolved) `)
	merged = phrase(` (is|are|was|were|been|got|already) (\S+ )?(merged|fixed|in|closed) (`+pause+`|(in|by|with|into|on|upstream|now|already|yesterday|last) )`,
		` (landed|went in|fixed (in|by|it|this)) `)
	release = phrase(` (releas~|unreleased|version|publish~|tag~|ship~) `)
	// pointer is a clause that says where the awaited thing can be followed, or what goes wrong without it.
	pointer = phrase(` (see|cf|ref|refs|xref|per|track~|upstream|issue|ticket|thread|bug|fix(es)?|pr|patch|progress|status|details|context|reason|because|due|follow|watch~|subscribe~|` +
		`open|opened|filed|adds|added|reported|unmerged|unreleased|pending|support~|working on|namely|specifically|that is|here|discussion|fail~|break~|broken|crash~|hits?|hitting|(runs?|running|ran) into) `)
	// backReference refers back to a link: "until that is fixed".
	backReference = phrase(` (until|for|on|once|after|when|needs?) (that|it|those|them|then) `)
	bare          = phrase(`^( (§|[-,;:\()]|and|also|plus|both))* $`)
)
