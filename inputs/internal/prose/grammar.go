package prose

import (
	"regexp"
	"strings"
	"sync"
)

// The patterns below match a clause's words. In them _ stands for up to eight
// words of any kind, and ~ for the rest of a word.
func phrase(alternatives ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		pattern := strings.NewReplacer(" _ ", ` (?:\S+ ){0,8}?`, "~", `\S*`).Replace(strings.Join(alternatives, "|"))
		return regexp.MustCompile(pattern)
	})
}

const (
	// self names the change under discussion.
	self = `(?:this|it|these|us|(?:the|this|our) (?:\S+ ){0,2}(?:pr|upgrade|update|bump|change|migration|move|merge))`
	// advance is what cannot be done with the change yet.
	advance = `(?:merg(?:e|ed|ing|eable)|land~|go (?:in|ahead|forward|through|further|up|to)|going (?:in|further|to)|proceed|continue|progress|finish|` +
		`happen|take|taken|accept~|adopt~|upgrad~|updat(?:e|ed|ing)|bump~|mov(?:e|ed|ing)|migrat(?:e|ed|ing)|switch~|do (?:this|it|anything|much)|done)`
	// resume is what will be done with it afterwards.
	resume = `(?:(?:will|can|should|let us|to|only|please) (?:\S+ ){0,2}?(?:merged?|land|go in|go ahead|proceed|revisit~|retry|reopen~|rebased?|` +
		`unblocked|mergeable|ready|possible|pass|green|come back|get back|try again|undraft|(?:take|do|finish|upgrade|update|bump|pick) ` + self + `|upgrade (?:to|once|after|when))` +
		`|good to (?:go|merge)|ready to merge|revisit~|only (?:safe|possible))`
	// arrive is what the other project has yet to do.
	arrive = `(?:releas~|publish~|ship~|land~|merg~|fix~|resolv~|solved|clos(?:ed|es)|done|out|in|available|addressed|support~|updat~|upgrad~|tag~|cuts?|complete~|sorted|ready)`
	// negative is a word that turns a clause round.
	negative = `(?:not|no|never|nothing|neither|nor|none|hardly)`
)

// A wait is stated in one of four ways.
var (
	// stative has the change, or its people, as its subject: "this is blocked by".
	stative = phrase(
		` (?:blocked|gated|stalled|held (?:up|back)|on hold|on ice|parked|postponed|deferred|paused|awaiting|awaits|contingent|/hold) `,
		` (?:stuck|held|blocking) (?:on|behind|until|by|because|due|waiting|with|at) `,
		` wait(?:s|ing)? (?:(?:\S+ ){0,3}?(?:for|on|until|upstream) |(?:here |a bit |a while |longer )*(?:[,:(] |$))`,
		` (?:hold|holding) (?:off|back|until|for|on (?:for|until|with)|`+self+`) `,
		` (?:park|parking|postpone|postponing|defer|deferring|pause|pausing|shelving|blocking|(?:sit|sitting) on) (?:`+self+`|until) `,
		` (?:put|putting|keep|keeping|leave|leaving|mark|marking) `+self+` (?:\S+ )?(?:on hold|as blocked|(?:open|draft|unmerged) until) `,
		` (?:stay|staying|stays|remain|remains|stick|sticking) (?:on|at|with|open|in draft|a draft) _ until `,
		` (?:closing|skipping|ignoring)(?: this| it| for now)* until `, ` draft (?:until|pending) `,
		` pending (?:on |upstream |: )?(?:§|(?:\S+ ){0,4}?(?:release|fix|merge|resolution|support)) `,
		` (?:depends|depend|dependent|depending) (?:on|upon) (?:: )?(?:$|§ |(?:\S+ ){0,4}?(?:release|fix|pr|change|upstream|unreleased) )`,
		` (?:needs?|requires?) (?:: )?(?:§ |(?:\S+ ){0,3}?(?:release|version|fix|update|support|change|patch) (?:of|from|in|with|that|for|upstream|containing|including|§) )`,
		` (?:needs?|requires?) _ to (?:be |get )?`+arrive+` `,
	)
	// explicit names both sides itself: "we cannot take this until".
	explicit = phrase(
		` (?:can not|will not|do not|should not|must not|unable to|not able to|impossible to|no way to|no point|no sense|not) (?:\S+ ){0,3}?`+advance+` _ (?:until|before|unless) `,
		` (?:can not|unable to|not able to) (?:\S+ ){0,2}?`+advance+` _ (?:yet|without|because|due to|while|as long as|for now|right now|at the moment) `,
		` (?:not (?:\S+ )?(?:possible|ready|feasible|viable|an option)|impossible|no-go|(?:nothing|not much|little) (?:\S+ ){0,3}?(?:do|done)) _ until `,
		` (?:ci|builds?|tests?|this|it) (?:will|is going to|are going to) (?:not (?:work|pass|build|compile)|fail|keep failing|stay red|be red) _ until `,
		` until _ (?:can not|unable to) (?:\S+ )?`+advance+` `,
		` (?:has|have|needs?|must|should|requires?) _ (?:first (?:$|[,:(§])|beforehand |before (?:(?:`+self+`|we|i) (?:\S+ ){0,3}?(?:`+advance+`|possible|ready|works?)|merging|upgrading|updating|bumping|landing) )`,
		` before (?:(?:`+self+`|we) (?:can )?(?:be )?`+advance+`|merging|upgrading) _ (?:has to|have to|needs?|must) `,
		` first (?:needs?|have to|has to) `,
		` `+resume+` _ (?:once|after|when) _ `+arrive+` `,
		` (?:once|after|when) _ `+arrive+` _ `+resume+` `,
		` (?:blocks|blocking|holds up|holding up|holding back) `+self+` `, ` (?:holds|holding) `+self+` (?:up|back) `,
		` (?:prevents|preventing|stops|stopping|keeps|keeping) `+self+` from `+advance+` `,
		` (?:the|only|main|last|remaining|current|a|one|another|upstream) (?:blockers?|hold-?up|prerequisite|showstopper|blocking (?:issue|pr|bug|change)) `,
		`^ (?:blockers?|prerequisites?|blocking(?: issues?)?) (?:: |$|is |are )`, ` § is (?:still )?(?:blocking|(?:required|needed) (?:first|for `+self+`)|in the way) (?:$|[,(])?`,
	)
	// lacking says that something is not there yet, and leaves the rest implied.
	lacking = phrase(
		` (?:not|no) (?:\S+ ){0,4}?(?:support~|compatible|exist|available|released?|published|shipped|ready|wheels?|caught up|updated|allow|accept) _ yet `,
		` (?:not yet|still (?:does |do |is |are |has |have )?(?:not|no)|yet to) (?:\S+ ){0,2}?(?:support~|compatible|available|released?|publish~|ship~|ready|updated?|allow|accept) `,
		` still (?:unreleased|incompatible|lacks|pins|caps) `,
	)
	// ahead, and the other patterns that follow, take a wait back or point it elsewhere.
	ahead = phrase(
		` (?:anyway|anyways|regardless|nevertheless|nonetheless|work-?arounds?|work(?:ed|ing|s)? around|never mind|nevermind|nvm|scratch that|ignore that) `,
		` (?:not|no) (?:\S+ ){0,3}?(?:affect~|affected|matter|concern|relevant|apply|a problem|an issue|a blocker|block~|use (?:it|that|this)) `,
		` (?:merging|approving|landing) (?:this |it )?(?:now|as is|for now|$)`, ` (?:ready|fine|good|ok|okay|safe|mergeable) (?:to (?:go|merge) )?(?:now|as is|as it is) `,
		` (?:can|will|let us) (?:\S+ )?(?:merge|land|go in|go ahead|be merged) (?:this |it )?(?:now|today|already|as is|without|in the meantime) `,
		` now (?:\S+ )?(?:released|published|out|available|resolved|shipped) `, ` (?:released|published|out|available|resolved|shipped) now `,
		` (?:i|we) (?:have )?(?:\S+ )?(?:patched|vendored|forked|disabled|dropped|removed|replaced|switched|overrode|overridden|added an override) `,
		` (?:separate|follow-?up|another|later|future) (?:pr|change|step) `, ` in a follow-?up `, ` (?:superseded|supersedes) `, ` (?:non-blocking|optional|nice to have) `,
	)
)

var (
	// cleared says that the wait is over.
	cleared = phrase(
		`(?:^|^ (?:so|but)|[,:]| (?:this|it|we|pr) (?:is|are)) (?:now )?(?:no longer (?:blocked|waiting|on hold)|not (?:blocked|waiting|on hold) _ anymore|unblocked|unblocking) `,
		` § is (?:no longer a blocker|not a blocker anymore) `, ` no (?:longer (?:need|have) to|need to) wait `, `^ /unhold `, `^ /hold cancel `,
	)
	unreal = phrase(
		` \? `, ` (?:if|whether|in case|suppose|supposing|assuming|either|alternatively|wonder|wondering|usually|normally|typically|whenever|for example|for instance) `, ` , or `, ` or (?:we|just|else|i) `,
		`^ (?:@\S+ )*(?:, )?(?:(?:is|are|was|were|do|does|did|should|shall|could|can|would|will|has|have) (?:not )?(?:we|i|you|this|it|that|there|they|anyone|someone|anything|something|§)|why|what (?:is|are|about) (?:this|it|we)|how) `,
	)
	idiom = phrase(` if (?:i|my) (?:\S+ ){0,2}?(?:understand|read|see|remember|recall|mistaken|wrong) `, ` see if `, ` either way `)

	// doubted, before a wait, makes it past, hypothetical or someone else's claim.
	doubted = phrase(` (?:was|were|had|used to|previously|originally|initially|formerly|earlier|last (?:time|year|month|week)|might|may|maybe|perhaps|possibly|could|would (?:be|have) (?:been )?(?:blocked|$)|` +
		`thought|said|says|claims?|claimed|wrote|assumed|doubt|unsure|unlikely|wrong|instead of|rather than|without|avoid|stop|stopped|done|tired of) `)
	// doubtful, within an explicit wait, does the same.
	doubtful = phrase(` (?:might|may|could|had to|would have|have been (?:merged|fixed|done)|(?:has|have) (?:\S+ )?(?:seen|tried|tested|checked|looked|reported)|(?:should|must|need|will) not (?:need|have)|not wait) `)
	// qualified makes the end of a wait a matter for the future.
	qualified = phrase(` (?:once|when|until|unless|soon|will|requires?|needs) `)
	negated   = phrase(` ` + negative + ` `)
	// scope is what the words before a wait are cut at, since doubt and negation do not cross it.
	scope = phrase(`^.* (?:[,:)]|and|because|since|as|which) `)
	// subject is what may stand before a stative wait: the change or its people, then auxiliaries.
	subject = phrase(`(?:^|^ (?:but|so|though|although|however|except|hence|therefore|meanwhile|;|-)|[,:()]| (?:and|then|this|it|that|these|we|i|us|me|you|pr|one|here|like|think|guess|believe|suggest|propose|recommend|sorry|yes|yeah|yep|ok|@\S+|/hold|v?\d\S*)` +
		`| (?:upgrad~|updat(?:e|es|ing)|bump~|migrat~|merg(?:e|ing)|moving|move|adopting|change|support|major)(?: [^\s§]+){0,4}?)` +
		`(?: (?:is|are|am|be|been|being|has|have|to|will|would|shall|should|must|do|does|need|needs|got|going|gonna|want|prefer|rather|better|best|safer|let us|please|` +
		`seems?|appears?|looks?|remains?|stays?|still|now|also|just|all|both|again|already|for now|right now|first|\S+ly|kind of|sort of|afaik|afaict|imo))* $`)
	// reversed makes the change what others wait for.
	reversed = phrase(
		` (?:blocked|waiting|waits|depends?|dependent|gated) (?:by|on|for) (?:this|us|me|you|it)(?: (?:pr|one|change|update|upgrade|bump))? (?:$|[,(]|to |for |since |being )`,
		` (?:this|it|pr) (?:\S+ )?(?:has to|needs to|must|should) (?:be |get )?(?:merged|land|go in|come|released) (?:first|before) `,
		` (?:merge|land|release|need|needs) this(?: pr| one| merged| in)? (?:first|before) `,
		` (?:this|it|pr) is (?:\S+ ){1,3}?(?:blocker|prerequisite) `, ` (?:blocker|prerequisite) (?:for|of|to) § `,
		` (?:once|after|when) (?:this|we|i)(?: pr| one| change)? (?:is |gets |has |have )?(?:merg~|land~|in|goes|released?|ships?) `,
		` § (?:can|will|should) _ (?:once|after|when) (?:this|it) `,
		` (?:remov~|drop~|revert~|delet~|re-?enabl~|unpin~|undo|clean~|simplif~|get rid) (?:\S+ ){0,6}?(?:once|after|when|until|before) `,
		` (?:until|before|once|after|when) _ (?:to|can|can not|will) (?:remove|drop|revert|delete|re-?enable|unpin|undo|clean|simplify) `,
		` (?:to|we can) (?:remove|drop|revert|delete|re-?enable|unpin|undo|clean|simplify) (?:the|our|that) `,
		` (?:removes?|removed|fixes|fixed|resolves|clears|cleared|lifts) (?:\S+ ){1,3}?blockers? `, ` (?:blockers?|blocking \S+) _ (?:was|were|gone|(?:is|are|been|got) (?:now )?(?:merged|fixed|resolved|released|closed|lifted)) `,
	)
	// local is a wait for something other than another project.
	local = phrase(
		` (?:for|on|until|by|once|after|when|pending|awaiting|needs?|requires?|before|is|to) (?:(?:a|an|the|some|another|one|more|second|final|green|failing|flaky|required|code|manual|all) )*`+
			`(?:ci|checks?|tests?|builds?|pipeline|e2e|qa|lint~|reviews?|reviewers?|approvals?|sign-?off|lgtm|feedback|reply|answer|input|rebased?|conflicts?|changelog|cla|`+
			`@\S+|you|your|me|my|our|i|author|team|cors|firewall|branch protection|(?:\S+ )?freeze|tomorrow|\S+day|weekend|holidays?|vacation|(?:next )?(?:week|month|sprint|meeting)) `,
		` (?:until|after|once) we (?:\S+ ){0,2}?(?:release|cut|ship|branch|discuss|decide|test)~ `,
	)
	onLink = phrase(` (?:for|on|until|by|behind|once|after|when|pending|awaiting|needs?|requires?) (?:: )?§ `)

	// aside, before a link, gives it some other part than that of the blocker.
	aside = phrase(` (?:fixes|closes|resolves|replaces|supersedes|reverts|duplicates?|dupe?|unblocks|related|unrelated|similar|similarly|unlike|same as|like in|see also|btw|by the way|fyi|thanks|thank|` +
		`example|introduced|follow-?up|changelog|release notes|migration guide|not (?:on|by|for)|rather than|instead of|(?:did|as) in) (?:[^\s§]+ ){0,4}?$`)
	// over and merged say how far a link has come.
	over    = phrase(` (?:is|are|was|were|been|got|already) (?:\S+ )?(?:released|published|out|shipped|resolved|done|sorted|unrelated|irrelevant) `, ` (?:shipped|came out) `)
	merged  = phrase(` (?:is|are|was|were|been|got|already) (?:\S+ )?(?:merged|fixed|in|closed) (?:$|[,:(]|(?:in|by|with|into|on|upstream|now|already|yesterday|last) )`, ` (?:landed|went in|fixed (?:in|by|it|this)) `)
	release = phrase(` (?:releas~|unreleased|version|publish~|tag~|ship~) `)
	// pointer is a clause that only says where the awaited thing can be followed.
	pointer = phrase(
		` (?:see|cf|ref|refs|xref|per|track~|upstream|issue|ticket|thread|bug|fix|pr|patch|progress|status|details|context|reason|because|due|follow|watch~|subscribe~|` +
			`open|opened|filed|reported|unmerged|unreleased|pending|support~|working on|namely|specifically|that is|here|discussion) `)
	bare = phrase(`^(?: (?:§|[-,;:()]|and|also|plus|both))* $`)
)
