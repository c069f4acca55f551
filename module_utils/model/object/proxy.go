package object

// ProxyRequest is a GET through the API server's proxy to a Service or a Pod.
type ProxyRequest struct {
	Resource
	Namespace, Name string
	Scheme          string
	Port            int32
	// Path begins with a slash, is escaped, and has no dot segments. It may end in a query.
	Path string
	// Once asks for one answer, however long that takes.
	Once bool
}

// ProxyResponse is the latest answer to a ProxyRequest.
type ProxyResponse struct {
	// Status is the application's. It is 0 if that has not answered, and Failure then says why.
	Status  int
	Failure string
	// Body is the start of the application's.
	Body string
}
