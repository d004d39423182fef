package lang

import "github.com/zeebo/xxh3"

// hashDefs fills in the hashes of each definition. A declaration's hash leaves
// out positions and whatever no other file can see, so editing a body changes it
// only if that changes an inferred type.
func hashDefs(f *Facts, text string) {
	h := exprHasher{f, make([]uint64, len(f.Exprs))}
	fileHash := f.Names[f.Package].Hash
	if f.OtherBuild {
		fileHash++
	}
	f.Defs[FileDef].DeclHash = uint32(fileHash)
	for _, o := range f.Openings {
		fileHash = mix(mix(fileHash, h.hash(o.Container)), f.Names[o.Only].Hash)
	}

	var squeezed []byte
	for i := 1; i < len(f.Defs); i++ {
		def := &f.Defs[i]
		hash := mix(fileHash, uint64(f.Defs[def.Parent].DeclHash))
		hash = mix(hash, uint64(def.Shape)<<32|uint64(def.Flags)<<8|uint64(def.Kind))
		def.DeclHash = uint32(mix(mix(hash, h.hash(def.Type)), h.hash(def.Bases)))

		if !def.Is(Hidden) {
			start := min(def.NameAt+uint32(len(f.Text(def.Name))), def.Span.End)
			squeezed = appendWithoutSpace(squeezed[:0], text[start:def.Span.End])
			def.BodyHash = uint32(xxh3.Hash(squeezed))
		}
	}
}

func appendWithoutSpace(dst []byte, text string) []byte {
	dst = append(dst, text...)
	n := 0
	for _, c := range dst {
		dst[n] = c
		if c > ' ' {
			n++
		}
	}
	return dst[:n]
}

type exprHasher struct {
	facts  *Facts
	hashes []uint64
}

func (h exprHasher) hash(id ExprID) uint64 {
	if id == Unknown || h.hashes[id] != 0 {
		return h.hashes[id]
	}
	h.hashes[id] = 1 // a bound can name its own type parameter
	e := &h.facts.Exprs[id]
	n := uint64(e.N)
	switch e.Op {
	case OpExternal, OpName, OpMember, OpImport, OpField:
		n = h.facts.Names[e.N].Hash
	case OpDef, OpSelf, OpSuper:
		n = uint64(h.facts.Defs[e.N].Key)
	}
	hash := mix(mix(uint64(e.Op)<<8|uint64(e.Flags), n), h.hash(e.Of))
	for _, arg := range h.facts.Args(e) {
		hash = mix(hash, h.hash(arg))
	}
	h.hashes[id] = hash
	return hash
}
