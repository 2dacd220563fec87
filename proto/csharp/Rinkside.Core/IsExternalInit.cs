namespace System.Runtime.CompilerServices;

/// <summary>The compiler needs this for records and init accessors, and .NET Standard 2.1 lacks it.</summary>
static class IsExternalInit { }
