package prose

import (
	"strings"
	"unicode"

	"github.com/regate-dev/regate/internal/lazy"
)

// linkSign stands for each reference in a sentence's words.
const linkSign = "§"

// maxSentenceLength, in bytes, keeps pasted logs out and the reading linear.
const maxSentenceLength = 800

// sentence is one that the writer says in their own voice.
type sentence struct {
	// text is for showing: without markup, and with each link as owner/repo#N.
	text    string
	clauses []clause
	item    bool // it is in a list
	// hypothetical is true of a question, a condition and one of several options.
	hypothetical bool
}

// clause is a part of a sentence that can be true or false by itself.
type clause struct {
	// words is in lower case and without contractions, with a space on each
	// side of every word, comma and link.
	words string
	refs  []string
}

var (
	quotedOrStruck = lazy.New(`(?is)~~.*?~~|\B~[^~\s\d][^~]*~\B|<(?:del|s|strike|code|q|blockquote|pre)>.*?(?:</(?:del|s|strike|code|q|blockquote|pre)>|$)` +
		`|"[^"]*"|“[^”]*”|«[^»]*»|\B'[^'\n]* [^'\n]*'\B`)
	inlineLink = lazy.New(`!?\[([^\[\]]*)\]\(\s*<?([^\s()>]*)[^()]*\)`)
	otherURL   = lazy.New(`https?://[^\s<>()]*[^\s<>().,;:!?]`)
	decoration = lazy.New(`(?i)</?(?:b|i|em|strong|br|p|sub|sup)\s*/?>|\*+|\b_+|_+\b|:[a-z_]{3,}:`)
	bullet     = lazy.New(`^(?:[-*+•]\s*\[ ?\]|\[ ?\]|[-*+•]\s|-§|\d+[.)]\s)\s*`)
	fullStop   = lazy.New(`[.!?…]+[)\]]*\s+`)
	shortForm  = lazy.New(`(?i)\b(?:e\.g|i\.e|cf|vs|incl|approx|ref)\.\s+$`)
	token      = lazy.New(`§|[@/]?[\pL\pN]+(?:[-._/][\pL\pN]+)*|[,;:()?]|\s-+\s|[—–]|->|=>|→`)
	// A clause ends before each of these.
	clauseBreak = lazy.New(` (?:;|-|but|though|although|however|whereas|except|so|hence|therefore|meanwhile|btw|unlike|, (?:and|then|now|while|which means)|and (?:also|now|then|it|this|we|i)) `)

	contractions = strings.NewReplacer(linkSign+"'s", "its "+linkSign, "can't", "can not", "cannot", "can not", "won't", "will not", "let's", "let us",
		"n't", " not", "'ll", " will", "'re", " are", "'m", " am", "'ve", " have", "'d", " would",
		"it's", "it is", "that's", "that is", "there's", "there is", "what's", "what is", "'s", "")
	// synonyms also moves a negation to the verb that it belongs to.
	synonyms = strings.NewReplacer(" cant ", " can not ", " wont ", " will not ", " dont ", " do not ", " doesnt ", " does not ",
		" isnt ", " is not ", " lets ", " let us ", " so far ", " yet ", " till ", " until ", " til ", " until ", " any more ", " anymore ",
		" as soon as ", " once ", " pull request ", " pr ", " nothing but ", " only ", " as if ", " like ", " on our side ", " here ", " on our end ", " here ",
		" do not think we can ", " think we can not ", " do not think this can ", " think this can not ")
)

// sentences splits a text. A bare #N belongs to home.
func sentences(markdown, home string) (found []sentence) {
	for _, b := range blocks(markdown) {
		if b.ignored {
			continue
		}
		plain, refs := flatten(b.source, home)
		for _, line := range lines(plain) {
			done, rest := ticked.Match(line), bullet().ReplaceAllString(line, "")
			for _, part := range splitSentences(rest) {
				n := strings.Count(part, linkSign)
				if !done && len(part) <= maxSentenceLength && !strings.HasPrefix(strings.ToLower(line), "/regate") {
					s := newSentence(part, refs[:n])
					s.item = b.item || rest != line
					found = append(found, s)
				}
				refs = refs[n:]
			}
		}
	}
	return found
}

// flatten removes markup and all that is quoted or struck out, and puts a link
// sign in the place of each reference.
func flatten(source, home string) (plain string, refs []string) {
	source = codeSpan().ReplaceAllStringFunc(strings.ReplaceAll(source, linkSign, ""), func(span string) string {
		// One word in code is a name or a version, and part of the sentence.
		if word := strings.Trim(span, "`"); !strings.ContainsAny(word, " \n#~\"'<") && !strings.Contains(word, "//") && strings.ContainsAny(word, "-_./0123456789") {
			return strings.TrimLeft(word, "/")
		}
		return "code"
	})
	source = inlineLink().ReplaceAllStringFunc(source, func(whole string) string {
		// A reference's own text is often its title: someone else's words.
		m := inlineLink.Groups(whole)
		if linked := Refs(m[2], ""); len(linked) > 0 && !strings.HasPrefix(m[2], "#") {
			return " " + linked[0].Name + " "
		}
		return strings.ReplaceAll(m[1], "#", "")
	})
	source = quotedOrStruck().ReplaceAllString(source, " ")
	var out strings.Builder
	end := 0
	for _, ref := range Refs(source, home) {
		out.WriteString(source[end:ref.Start] + linkSign)
		// The ? after a URL ends the writer's question.
		refs, end = append(refs, ref.Name), ref.Start+len(strings.TrimRight(source[ref.Start:ref.End], "?"))
	}
	out.WriteString(source[end:])
	plain = otherURL().ReplaceAllStringFunc(out.String(), func(url string) string {
		return "URL" + strings.Repeat(linkSign, strings.Count(url, linkSign))
	})
	return decoration().ReplaceAllString(plain, ""), refs
}

// lines splits a paragraph where the writer began a new line, and joins what
// was only wrapped.
func lines(paragraph string) []string {
	var out strings.Builder
	previous := ""
	for line := range strings.Lines(paragraph) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		first := []rune(line)[0]
		wrapped := (unicode.IsLower(first) || strings.HasPrefix(line, linkSign) && !strings.HasSuffix(previous, linkSign)) &&
			!strings.HasPrefix(previous, "/") && !strings.HasSuffix(previous, ":") && !ticked.Match(previous)
		if wrapped {
			out.WriteString(" " + line)
		} else {
			out.WriteString("\n" + line)
		}
		previous = line
	}
	return strings.Split(strings.TrimSpace(out.String()), "\n")
}

func splitSentences(line string) (parts []string) {
	start := 0
	for _, at := range fullStop().FindAllStringIndex(line, -1) {
		if !shortForm.Match(line[max(start, at[0]-8):at[1]]) {
			parts, start = append(parts, line[start:at[1]]), at[1]
		}
	}
	if start < len(line) {
		parts = append(parts, line[start:])
	}
	return parts
}

func newSentence(text string, refs []string) sentence {
	s := sentence{text: text}
	for _, ref := range refs {
		s.text = strings.Replace(s.text, linkSign, ref, 1)
	}
	s.text = strings.Join(strings.Fields(s.text), " ")

	tokens := token().FindAllString(contractions.Replace(strings.ReplaceAll(strings.ToLower(text), "’", "'")), -1)
	for i, t := range tokens {
		if t = strings.TrimSpace(t); strings.Trim(t, "-—–") == "" {
			tokens[i] = "-"
		} else if t == "->" || t == "=>" || t == "→" {
			tokens[i] = ":"
		}
	}
	words := synonyms.Replace(" " + strings.Join(tokens, " ") + " ")
	s.hypothetical = hypothetical.Match(idiom().ReplaceAllString(words, " "))

	start := 0
	for _, at := range append(clauseBreak().FindAllStringIndex(words, -1), []int{len(words) - 1}) {
		part := words[start : at[0]+1]
		n := strings.Count(part, linkSign)
		s.clauses = append(s.clauses, clause{words: part, refs: refs[:n]})
		start, refs = at[0], refs[n:]
	}
	return s
}
