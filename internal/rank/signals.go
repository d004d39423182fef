package rank

// The signals of a file. A "match" is a BM25 score, as a share of the best among the candidates.
const (
	FileMatch        = iota // the whole task against the whole file
	FileTitleMatch          // the task's first line against it
	FileCodeMatch           // what the task writes as code against it
	FileRank                // the logarithm of its place by FileMatch
	RareWords               // the weight of the task's rare words in it
	BestPassage             // the match of its best passage
	BestPassageTitle        // the same for the title
	BestLogic               // the match of its best passage that has a branch
	SecondPassage           // the match of its second best passage
	NamesMatch              // the task against all the names that it defines
	BestName                // the task against the best of those names
	BestNameInTitle         // how fully the title holds such a name
	BaseMatch               // the task against the file's own name
	BaseCover               // the share of that name which the task holds
	BaseTitleCover          // and which the title holds
	BaseSpelled             // the task spells that name out
	FolderMatch             // the task against its folders
	FolderTitleMatch        // the title against them
	PathNamed               // the task gives its path
	InTrace                 // and a line, the more the nearer the top of a stack trace
	DefinesNamed            // it defines what the task writes as code
	DefinesTitled           // it defines what the title writes as code
	DefinesWord             // it defines a plain word of the task
	FileQuoted              // how many of the task's phrases its best passage holds
	TwinTest                // the match of a test file that is named after it
	UsedByTests             // passages of tests that match use it
	UsedByMatches           // other files' passages that match use it
	UsesMatches             // it uses other files' definitions that match
	FolderPeers             // the best match among its folder's other files
	FileSize                // the logarithm of its lines of code
	FileBranches            // the logarithm of its branches
	FileComments            // the share of its lines that are comments
	FileUses                // the logarithm of the number of files that it uses
	Peripheral              // it lies among examples, scripts or others' code
	FileDepth               // the logarithm of the number of its folders
	OnlyDeclares            // it only declares types, and the task does not speak of types
	FileSignals             // how many there are
)

// The signals of a passage. Here a match is a share of the best in the same file.
const (
	LocalMatch     = iota // the whole task against it, by how rare each word is within the file too
	TitleMatch            // the title against it, likewise
	CodeMatch             // what the task writes as code against it
	Strength              // LocalMatch by itself, and not as a share
	RarestWord            // the weight of the rarest of the task's words in it
	Rank                  // the logarithm of its place in the file by LocalMatch
	NextMatch             // the better match of the passages before and after it
	DefMatch              // the match of its whole definition
	DefHeat               // how plainly relevant the best part of its definition is, among all files
	NameMatch             // the task against its definition's name
	NameCover             // the share of that name which the task holds
	NameTitleCover        // and which the title holds
	Named                 // the task writes that name as code
	Titled                // the title does
	NamedByWord           // the name is a plain word of the task
	OwnerNamed            // the task names the type that holds it
	HoldsLine             // the task gives a line in it
	DefHoldsLine          // or in its definition
	Quoted                // how many of the task's phrases it holds
	UsedByMatch           // passages that match use its definition
	UsesMatch             // it uses definitions that match
	CodeLines             // the logarithm of its lines of code
	CommentLines          // and of comments
	Branches              // and of its branches
	DefLines              // and of its definition's lines
	IsHead                // it holds its definition's name
	IsDoc                 // it is a long comment
	IsImports             // it holds the file's imports
	IsTopLevel            // it is other code outside any definition
	IsType                // its definition is a type
	IsData                // or a variable or constant
	IsConstructor         // or a constructor
	IsPublic              // its definition is visible outside its module
	IsLast                // it ends the file, where new code often goes

	// Products of two signals, where one changes what the other means.

	ImportsRank    // imports change with the rest of a file, whatever their own words
	LastRank       // and so does its end
	NextRank       // a match nearby says most of a passage that has none itself
	LongDefMatch   // a long definition's match says more than one part's
	TypeCover      // a task names a type far more often than it changes its head or its constructor
	HotCover       // a name and a body that both match are one piece of evidence
	NamedDoc       // a named definition's comment changes with it
	PassageSignals // how many there are
)

// A File is a candidate for the place where a task's work is.
type File struct {
	Path     string
	Signals  [FileSignals]float32
	Passages []Passage
	// Prior is added to the file's score. It holds what tasks mined from
	// history cannot teach: how to treat tests, documents and the cursor.
	Prior float32
}

// A Passage is a candidate within a file.
type Passage struct {
	First, Last int // lines
	Signals     [PassageSignals]float32
}

// Multiply fills in the signals of a passage that are products of others.
func Multiply(s *[PassageSignals]float32) {
	s[ImportsRank] = s[IsImports] * s[Rank]
	s[LastRank] = s[IsLast] * s[Rank]
	s[NextRank] = s[NextMatch] * s[Rank]
	s[LongDefMatch] = s[DefLines] * s[DefMatch]
	s[TypeCover] = (s[IsType] + s[IsConstructor]) * s[NameCover]
	s[HotCover] = s[DefHeat] * s[NameCover]
	s[NamedDoc] = s[IsDoc] * s[Named]
}
