using WireKind = Rinkside.Wire.Channel.Types.Kind;

namespace Rinkside;

/// <summary>A game's description as the handshake carries it.</summary>
static class Messages
{
    public static Wire.Game ToMessage(this Game game) => new()
    {
        Name = game.Name,
        RulesVersion = game.RulesVersion,
        TickRate = game.TickRate,
        DecisionTicks = (uint)game.DecisionTicks,
        Seats = (uint)game.Seats,
        Bots = { game.Bots },
        Channels = { game.AllChannels().Select(ToMessage) },
        Commands = { game.Commands().Select(ToMessage) },
        Options = { game.Options.Select(ToMessage) },
        Teams = { game.Teams.Select(team => (uint)team) },
        Roles = { game.Roles.Select(role => role.Name) },
    };

    static Wire.Channel ToMessage(Channel channel) => new()
    {
        Id = channel.Id,
        Name = channel.Name,
        Fields = { channel.Fields.Select(ToMessage) },
        Shape = { channel.Shape.Select(size => (uint)size) },
        Threshold = channel.Threshold,
        CellId = channel.CellId,
        Kind = channel.Kind switch
        {
            Kind.Grid => WireKind.Grid,
            Kind.Entities => WireKind.Entities,
            Kind.Mask => WireKind.Mask,
            Kind.Places => WireKind.Places,
            _ => WireKind.State,
        },
        HoldsBytes = channel.HoldsBytes,
    };

    static Wire.Field ToMessage(Field field) =>
        new() { Name = field.Name, Low = field.Low, High = field.High, Whole = field.Whole, Default = field.Default };
}
