package redact

import (
	"slices"
	"strings"
)

// secrecy is what the keys above a value say about it.
type secrecy int

const (
	plain     secrecy = iota
	nearby            // somewhere below a key such as auth
	sensitive         // under a key such as password, or directly under one such as passwords
	pointer           // it names something, as the key of a toleration does
)

var (
	secretWords = strings.Fields("pass pwd secret token key credential creds auth private salt")
	// A key with one of these endings leaves no doubt, so it counts in any text.
	credentialEndings = strings.Fields(`password passwd passphrase pwd secret token apikey accesskey accountkey secretkey
		privatekey licensekey masterkey signingkey encryptionkey sessionkey keybase credential credentials signature`)
	// These count only as a word of their own: bypass and spin are no secrets.
	credentialWords = strings.Fields("pass pw pin sig")
	// A key with one of these endings describes a secret, or says where it is.
	describing = strings.Fields(`name names ref path file dir type mode method policy provider enabled header user
		database host port url image repository tag version length size ttl seconds timeout algorithm author class
		passwordkey tokenkey userkey namekey topologykey`)
	// So does one with these, if its value is a host or a quantity. In a map of passwords, server may be one.
	locating = strings.Fields("host hosts hostname domain address addr endpoint server issuer memory storage")
	pointing = strings.Fields(`tolerations affinity selector matchexpressions topologyspreadconstraints
		secretkeys secretref keyref pullsecret pullsecrets`)
	// These are in most messages about credentials. To mask one would garble those, and show what it is.
	vocabulary = strings.Fields(`password secret token admin root user username default true false null nil none
		enabled disabled required optional auto basic bearer missing empty unset undefined invalid expired`)

	separators = strings.NewReplacer("_", "", "-", "", ".", "")
)

// IsSecretKey reports whether the name of a variable or a setting leaves no doubt that its value is a secret.
func IsSecretKey(key string) bool {
	lastWord := strings.ToLower(key[strings.LastIndexAny(key, "_-.")+1:])
	key = normal(key)
	return slices.Contains(credentialWords, lastWord) ||
		(endsWith(key, credentialEndings) && leafSecrecy(key, plain) != pointer)
}

func normal(key string) string { return separators.Replace(strings.ToLower(key)) }

func endsWith(key string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(key, ending) })
}

func hasSecretWord(key string) bool {
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(key, word) })
}

func isVocabulary(value string) bool { return slices.Contains(vocabulary, strings.ToLower(value)) }

// groupSecrecy goes by a key's ending, so that the subchart keycloak is not a secret as a whole.
func groupSecrecy(key string, above secrecy) secrecy {
	switch {
	case key == "":
		return above
	case above == pointer, endsWith(key, pointing), strings.HasPrefix(key, "existing"):
		return pointer
	case endsWith(strings.TrimSuffix(key, "s"), secretWords), endsWith(key, secretWords),
		strings.Contains(key, "password"):
		return sensitive
	}
	return min(above, nearby)
}

func leafSecrecy(key string, above secrecy) secrecy {
	switch {
	case above == pointer && strings.HasSuffix(key, "password"):
		return sensitive
	case above == pointer, endsWith(key, pointing), strings.HasSuffix(key, "secretname"),
		strings.HasPrefix(key, "existing") && !strings.HasSuffix(key, "password"):
		return pointer
	case endsWith(key, describing):
		return plain
	case hasSecretWord(key), slices.Contains(credentialWords, key), key == "value" && above == nearby:
		return sensitive
	}
	return above
}
