package config

// projectConfig is what a repository may set. Anyone can have written that
// file, so this type holds no URL, DSN, command or path, and a setting that is
// added to [Config] stays the user's alone until it is added here too.
type projectConfig struct {
	Memory struct {
		ShortTerm *ShortTerm `yaml:"short_term"`
		LongTerm  struct {
			// Backend may repeat the default, but never moves the user's data.
			Backend   string     `yaml:"backend" oneof:"sqlite"`
			Retrieval *Retrieval `yaml:"retrieval"`
		} `yaml:"long_term"`
	} `yaml:"memory"`
	Codemap  *Codemap `yaml:"codemap"`
	Metering struct {
		Budget struct {
			Daily      Limit            `yaml:"daily"`
			PerSession Limit            `yaml:"per_session"`
			PerFeature map[string]Limit `yaml:"per_feature"`
		} `yaml:"budget"`
		AlertThreshold float64 `yaml:"alert_threshold" min:"0.01" max:"1"`
	} `yaml:"metering"`
	Editor *Editor `yaml:"editor"`
}

// applyProject overlays c with a project's file, which can only tighten budgets and turn editor features off.
func (c *Config) applyProject(path string, text []byte) error {
	var p projectConfig
	p.Memory.ShortTerm = &c.Memory.ShortTerm
	p.Memory.LongTerm.Retrieval = &c.Memory.LongTerm.Retrieval
	p.Codemap = &c.Codemap
	p.Metering.AlertThreshold = c.Metering.AlertThreshold
	p.Editor = new(c.Editor)
	if err := decode(path, text, &p); err != nil {
		return err
	}

	c.Editor = c.Editor.And(*p.Editor)
	c.Metering.AlertThreshold = min(c.Metering.AlertThreshold, p.Metering.AlertThreshold)
	budget, asked := &c.Metering.Budget, p.Metering.Budget
	budget.Daily = budget.Daily.tighten(asked.Daily)
	budget.PerSession = budget.PerSession.tighten(asked.PerSession)
	for feature, limit := range asked.PerFeature {
		if budget.PerFeature == nil {
			budget.PerFeature = map[string]Limit{}
		}
		budget.PerFeature[feature] = budget.PerFeature[feature].tighten(limit)
	}
	return nil
}
