package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"settled.k8s/module_utils/ansible"
	"settled.k8s/module_utils/judge/manifest"
	"settled.k8s/module_utils/judge/registry"
	"settled.k8s/module_utils/judge/rule"
	"settled.k8s/module_utils/model/object"
	"settled.k8s/module_utils/model/reason"
	"settled.k8s/module_utils/text/lazy"
	"settled.k8s/module_utils/text/phrase"
	"settled.k8s/module_utils/text/redact"
	"settled.k8s/modules/options"
)

const longestName = 253

var (
	kindWord = lazy.Regexp(`^[A-Za-z][A-Za-z0-9.-]*$`)
	// RBAC's names may have colons and capitals, so only what no name can have is refused.
	nameWord = lazy.Regexp(`^[^\s/%\pC]+$`)
)

func checkKind(kind object.Kind) error {
	if kind.Name == "" {
		return errors.New("kind is missing: give it, or write the name as kind/name")
	}
	if !kindWord().MatchString(kind.Name) || len(kind.Name) > 2*longestName {
		return fmt.Errorf("kind: %q is not one", phrase.Head(kind.Name, 100))
	}
	return nil
}

func checkName(kind object.Kind, name string) error {
	if !nameWord().MatchString(name) || len(name) > longestName || name == "." || name == ".." {
		return fmt.Errorf("name: %q is not a name, or kind/name", phrase.Head(name, 100))
	}
	if known, _ := registry.Known(kind); known.RunsPods && len(validation.IsDNS1123Subdomain(name)) > 0 {
		return fmt.Errorf(
			"name: no %s can be called %q: it takes lower-case letters and digits, with dashes and dots between them",
			known.Kind, name,
		)
	}
	return nil
}

func (r *request) readName(v ansible.Values) error {
	r.Kind, r.Name = object.Kind{Name: v.String("kind"), APIVersion: v.String("api_version")}, v.String("name")
	if kind, name, both := strings.Cut(r.Name, "/"); both {
		prefix := object.Kind{Name: strings.TrimSpace(kind), APIVersion: r.Kind.APIVersion}
		a, aKnown := registry.Known(prefix)
		b, bKnown := registry.Known(r.Kind)
		if v.Has("kind") && (aKnown || bKnown) && a != b {
			return fmt.Errorf("name %q and kind %q disagree", phrase.Head(r.Name, 100), phrase.Head(r.Kind.Name, 100))
		}
		r.Kind, r.Name = prefix, strings.TrimSpace(name)
	}
	return cmp.Or(checkName(r.Kind, r.Name), checkKind(r.Kind))
}

func (r *request) readSelection(v ansible.Values) error {
	r.Kind = object.Kind{Name: v.String("kind"), APIVersion: v.String("api_version")}
	r.selection = true
	if err := r.readCounts(v); err != nil {
		return err
	}
	byLabel, err := labels.Parse(strings.Join(v.Strings("label_selectors"), ","))
	if err != nil {
		return fmt.Errorf("label_selectors: %w", err)
	}
	byField, err := fields.ParseSelector(strings.Join(v.Strings("field_selectors"), ","))
	if err != nil {
		return fmt.Errorf("field_selectors: %w", err)
	}
	r.selector, r.fields = byLabel.String(), byField.String()
	for option, selector := range map[string]string{"label_selectors": r.selector, "field_selectors": r.fields} {
		if v.Has(option) && selector == "" {
			return fmt.Errorf("%s: the list is empty", option)
		}
	}
	return checkKind(r.Kind)
}

var errNothingToCount = errors.New("max_count goes with a kind or a selector, not with a name or a manifest")

func (r *request) readCounts(v ansible.Values) error {
	r.minCount = v.Int("min_count")
	if !v.Has("max_count") {
		return nil
	}
	r.maxCount = new(v.Int("max_count"))
	switch {
	case r.State == rule.Absent && *r.maxCount > 0:
		return errors.New("max_count does not go with state: absent, which means none; use state: present")
	case *r.maxCount == 0 && r.minCount <= 1:
		r.minCount = 0 // 1 is its default
	case *r.maxCount < r.minCount:
		return fmt.Errorf("max_count %d is less than min_count %d", *r.maxCount, r.minCount)
	}
	return nil
}

func (r *request) readManifest(v ansible.Values, option string) (err error) {
	if r.Revision != 0 || v.Has("kind") {
		return fmt.Errorf("kind and revision do not go with %s; use exclude to leave objects out", option)
	}
	r.MatchImages, r.AsWritten = v.Bool("match_images"), v.Bool("as_written")
	if option == "definition" {
		r.items, err = manifest.From(v["definition"], r.State == rule.Absent)
	} else {
		r.items, err = readFile(v.String("src"))
	}
	if errors.Is(err, manifest.ErrNotApplied) {
		r.items = []manifest.Item{}
		return nil
	}
	if err == nil {
		err = r.checkItems()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", option, err)
	}
	return nil
}

func readFile(path string) ([]manifest.Item, error) {
	data, err := readSource(path)
	if err != nil {
		return nil, err
	}
	return manifest.Parse(data)
}

func readSource(path string) ([]byte, error) {
	if strings.Contains(path, "://") && !redact.IsContent(path) {
		return nil, errors.New("a URL is not fetched; pass its content as definition, with the url lookup")
	}
	data, err := options.ReadInput(path, manifest.MaxBytes)
	if errors.Is(err, syscall.EISDIR) {
		const wayOut = "give each file as a target, or pass the output of `kubectl kustomize` or `helm template`"
		return nil, fmt.Errorf("%w; %s", err, wayOut)
	}
	if errors.Is(err, redact.ErrContent) {
		return nil, fmt.Errorf("%w. A manifest's text goes in definition", err)
	}
	return data, err
}

func (r *request) checkItems() error {
	if len(r.items) == 0 {
		return errors.New("it holds no objects")
	}
	if !slices.ContainsFunc(r.items, func(item manifest.Item) bool { return item.Name != "" }) {
		return errors.New("its objects have only a generateName; pass the registered result, which has their names")
	}
	for _, item := range r.items {
		if err := cmp.Or(
			checkKind(item.Kind), checkName(item.Kind, cmp.Or(item.Name, item.GenerateName+"x")),
			options.CheckNamespace(item.Namespace),
		); err != nil {
			return err
		}
	}
	if r.MatchImages && slices.ContainsFunc(r.items, manifest.Item.HasImagePlaceholder) {
		return errors.New("an image is still a template's placeholder, so match_images cannot check it; render it first")
	}
	if name := r.UnknownContainer(r.items); name != "" {
		return fmt.Errorf("images names the container %q, which no workload in it has", phrase.Head(name, 100))
	}
	return nil
}

// asked lists what the request is about: a manifest's objects, or its kind.
func (r request) asked() []manifest.Item {
	if r.items != nil {
		return r.items
	}
	return []manifest.Item{{Kind: r.Kind}}
}

// checkBlankNamespace keeps a blank variable from proving an object absent by looking for it in the wrong place.
func (r request) checkBlankNamespace(v ansible.Values) error {
	needsNamespace := func(item manifest.Item) bool {
		kind, known := registry.Known(item.Kind)
		return item.Namespace == "" && (!known || kind.Namespaced)
	}
	blank := v.Blank("namespace") && r.Namespace == "" && !r.allNamespaces
	if r.State == rule.Absent && blank && slices.ContainsFunc(r.asked(), needsNamespace) {
		return errors.New("namespace is empty; with state: absent, give one or leave the option out")
	}
	return nil
}

// checkEndpoints refuses a min_endpoints that nothing would be held to. Beside a Service, other kinds pass it by.
func checkEndpoints(requests []request) error {
	given := false
	for _, r := range requests {
		if r.MinEndpoints == 0 || len(r.asked()) == 0 {
			continue
		}
		given = true
		for _, item := range r.asked() {
			if kind, _ := registry.Known(item.Kind); kind.Takes.MinEndpoints {
				return nil
			}
		}
	}
	if given {
		return reason.InvalidArguments.Errorf("min_endpoints: no target is a Service")
	}
	return nil
}
