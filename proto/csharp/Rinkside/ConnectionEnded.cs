namespace Rinkside;

/// <summary>A connection cannot go on. Its client is sent the cause and the message.</summary>
sealed class ConnectionEnded : Exception
{
    public ConnectionEnded(Wire.Bye.Types.Cause cause, string reason) : base(reason) => Cause = cause;

    public Wire.Bye.Types.Cause Cause { get; }

    public static ConnectionEnded Fault(string reason) => new(Wire.Bye.Types.Cause.Fault, reason);
}
