package reply

import (
	"encoding/json/jsontext"
	"slices"
)

const (
	// smallestShare is the least that a member is cut to. Below it, later members are dropped instead.
	smallestShare = 200
	// deepestShrink bounds the passes over deeply nested data, which is cut as text instead.
	deepestShrink = 16
)

// Fit shrinks a result to limit characters, by cutting its longest texts and
// dropping the ends of its longest lists. It stays valid JSON, and then says
// truncated, with a note on how to get the rest.
func Fit(result jsontext.Value, limit int, note string) jsontext.Value {
	if len(result) <= limit {
		return result
	}
	object := Split(result)
	image := object.Take(ImageField)
	text := object.JSON()
	if Chars(text) <= max(limit, smallestShare) {
		return result
	}
	marks := Object{{"truncated", jsontext.Value("true")}, {"note", quote(note)}}
	object = Split(shrink(text, max(limit-Chars(marks.JSON()), smallestShare), 0))
	for _, mark := range marks {
		object.Set(mark.Name, mark.Value) // The result's owner may have cut it, and said so, already.
	}
	if image != nil {
		object.Set(ImageField, image)
	}
	return object.JSON()
}

func shrink(value jsontext.Value, budget, depth int) jsontext.Value {
	kind := value.Kind()
	switch {
	case Chars(value) <= budget:
		return value
	case kind == '"':
		return cutText(Text(value), budget)
	case kind != '{' && kind != '[' || depth > deepestShrink:
		return cutText(string(value), budget)
	}
	members := Split(value)
	share := fairShare(members, kind, budget)
	if share < smallestShare && len(members) > 1 {
		if kept := leading(members, kind, budget); len(kept) > 0 {
			return kept.join(kind)
		}
		members = members[:1]
		share = fairShare(members, kind, budget)
	}
	if share < len(`"…"`) {
		return Object{}.join(kind)
	}
	for i := range members {
		members[i].Value = shrink(members[i].Value, share, depth+1)
	}
	return members.join(kind)
}

// cutText counts the quoted form, in which a character may take up to six.
func cutText(text string, budget int) jsontext.Value {
	for keep := budget - 3; ; {
		quoted := quote(Prefix(text, max(keep, 0)) + "…")
		over := Chars(quoted) - budget
		if over <= 0 || keep <= 0 {
			return quoted
		}
		keep -= max(over/6, 1)
	}
}

// framing is what a member costs besides its value.
func framing(member Member, kind jsontext.Kind) int {
	if kind == '{' {
		return Chars(quote(member.Name)) + len(":,")
	}
	return len(",")
}

// fairShare is the size to which the larger members must be cut, so that the smaller ones stay whole.
func fairShare(members Object, kind jsontext.Kind, budget int) int {
	budget -= len("{}")
	sizes := make([]int, len(members))
	for i, member := range members {
		sizes[i] = Chars(member.Value)
		budget -= framing(member, kind)
	}
	slices.Sort(sizes)
	for i, size := range sizes {
		if share := budget / (len(sizes) - i); size > share {
			return share
		}
		budget -= size
	}
	return budget + slices.Max(append(sizes, 0))
}

// leading is the first members that fit whole.
func leading(members Object, kind jsontext.Kind, budget int) Object {
	budget -= len("{}")
	for i, member := range members {
		if budget -= framing(member, kind) + Chars(member.Value); budget < 0 {
			return members[:i]
		}
	}
	return members
}
