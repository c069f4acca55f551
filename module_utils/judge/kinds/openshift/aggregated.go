package openshift

import "settled.k8s/module_utils/model/apis"

// The kinds of openshift-apiserver (pkg/*/apiserver/apiserver.go) and of oauth-apiserver. Its roles and their
// bindings are left out, since those names mean Kubernetes' own.
func init() {
	type kind = apis.AggregatedKind
	for group, kinds := range map[string][]kind{
		"apps":          {{Kind: "DeploymentConfig", Plural: "deploymentconfigs", ShortName: "dc"}},
		"authorization": {{Kind: "RoleBindingRestriction", Plural: "rolebindingrestrictions"}},
		"build":         {{Kind: "Build", Plural: "builds"}, {Kind: "BuildConfig", Plural: "buildconfigs", ShortName: "bc"}},
		"image": {
			{Kind: "Image", Plural: "images"},
			{Kind: "ImageStream", Plural: "imagestreams", ShortName: "is"},
			{Kind: "ImageStreamImage", Plural: "imagestreamimages", ShortName: "isimage"},
			// A list of tags applies its selectors to the streams too, so one by name is empty (imagestreamtag/rest.go).
			{Kind: "ImageStreamTag", Plural: "imagestreamtags", ShortName: "istag", UnreliableList: true},
			{Kind: "ImageTag", Plural: "imagetags", ShortName: "itag", UnreliableList: true},
		},
		"oauth": {
			{Kind: "OAuthAccessToken", Plural: "oauthaccesstokens"},
			{Kind: "OAuthAuthorizeToken", Plural: "oauthauthorizetokens"},
			{Kind: "OAuthClient", Plural: "oauthclients"},
			{Kind: "OAuthClientAuthorization", Plural: "oauthclientauthorizations"},
			{Kind: "UserOAuthAccessToken", Plural: "useroauthaccesstokens"},
		},
		// Lists and watches come from a cache of the projects in which the user has a role (project/proxy/proxy.go).
		"project": {{Kind: "Project", Plural: "projects", UnreliableList: true}},
		"quota": {
			{Kind: "AppliedClusterResourceQuota", Plural: "appliedclusterresourcequotas"},
			{Kind: "ClusterResourceQuota", Plural: "clusterresourcequotas", ShortName: "clusterquota"},
		},
		"route": {{Kind: "Route", Plural: "routes"}},
		"security": {
			{Kind: "RangeAllocation", Plural: "rangeallocations"},
			{Kind: "SecurityContextConstraints", Plural: "securitycontextconstraints", ShortName: "scc"},
		},
		"template": {
			{Kind: "BrokerTemplateInstance", Plural: "brokertemplateinstances"},
			{Kind: "Template", Plural: "templates"},
			{Kind: "TemplateInstance", Plural: "templateinstances"},
		},
		"user": {
			{Kind: "Group", Plural: "groups"},
			{Kind: "Identity", Plural: "identities"},
			{Kind: "User", Plural: "users"},
			{Kind: "UserIdentityMapping", Plural: "useridentitymappings"},
		},
	} {
		apis.AddAggregated(group+".openshift.io", kinds...)
	}
}
