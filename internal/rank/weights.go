package rank

var fileWeights = [FileSignals]float32{
	FileMatch: 2.5, FileTitleMatch: 1, BestPassage: 2.5, BestPassageTitle: 1, NamesMatch: 0.5, BestName: 0.5, BaseMatch: 0.5,
	BaseTitleCover: 1, FolderTitleMatch: 0.5, PathNamed: 2, InTrace: 1.5, DefinesNamed: 1, DefinesTitled: 1, FileQuoted: 1,
	TwinTest: 0.5, FileSize: 0.3, Peripheral: -2,
}

var passageWeights = [PassageSignals]float32{
	Match: 1, LocalMatch: 1.5, TitleMatch: 1, DefMatch: 1, NameMatch: 0.5, Named: 0.7, Titled: 0.7, HoldsLine: 2, DefHoldsLine: 1,
	Quoted: 1, CodeLines: 0.5, IsDoc: -1, IsImports: 1,
}
